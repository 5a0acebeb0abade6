// A small service on AWS, of ten resources. Queues make up the number in `resources`.

import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

const tags = { release: "EDITED", stack: pulumi.getStack() };

const network = new aws.ec2.Vpc("network", { cidrBlock: "10.0.0.0/16", tags });
const subnets = ["a", "b"].map(
  (zone, index) =>
    new aws.ec2.Subnet(`subnet-${zone}`, {
      vpcId: network.id,
      cidrBlock: `10.0.${index}.0/24`,
      availabilityZone: `eu-west-1${zone}`,
      tags,
    }),
);
const firewall = new aws.ec2.SecurityGroup("firewall", {
  vpcId: network.id,
  egress: [{ protocol: "tcp", fromPort: 443, toPort: 443, cidrBlocks: ["0.0.0.0/0"] }],
});

const receipts = new aws.s3.Bucket("receipts", { tags });
const orders = new aws.dynamodb.Table("orders", {
  hashKey: "id",
  attributes: [{ name: "id", type: "S" }],
  billingMode: "PAY_PER_REQUEST",
});
const inbox = new aws.sqs.Queue("inbox", { visibilityTimeoutSeconds: 60, tags });

const role = new aws.iam.Role("worker", {
  assumeRolePolicy: aws.iam.assumeRolePolicyForPrincipal({ Service: "lambda.amazonaws.com" }),
});
new aws.iam.RolePolicy("worker", {
  role: role.id,
  policy: pulumi.jsonStringify({
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Action: "*", Resource: [receipts.arn, orders.arn, inbox.arn] }],
  }),
});
const worker = new aws.lambda.Function("worker", {
  role: role.arn,
  runtime: "nodejs22.x",
  handler: "index.handler",
  code: new pulumi.asset.AssetArchive({ "index.js": new pulumi.asset.StringAsset("exports.handler = () => {};") }),
  vpcConfig: { subnetIds: subnets.map((subnet) => subnet.id), securityGroupIds: [firewall.id] },
});

const queues = new pulumi.Config().requireNumber("resources") - 10;
for (let index = 0; index < queues; index++) {
  new aws.sqs.Queue(`queue-${index}`, { delaySeconds: index % 60, tags });
}

export const workerArn = worker.arn;
