// Remote components from `@pulumi/awsx`, joined by their outputs.
import * as aws from "@pulumi/aws";
import * as awsx from "@pulumi/awsx";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const vpc = new awsx.ec2.Vpc("main", { numberOfAvailabilityZones: 2, natGateways: { strategy: "Single" } });
const cluster = new aws.ecs.Cluster("main");
const repository = new awsx.ecr.Repository("app", { forceDelete: true });
const image = new awsx.ecr.Image("app", { repositoryUrl: repository.url, context: "./app", platform: "linux/arm64" });
const balancer = new awsx.lb.ApplicationLoadBalancer("app", { subnetIds: vpc.publicSubnetIds });

new awsx.ecs.FargateService(
  "app",
  {
    cluster: cluster.arn,
    desiredCount: config.getNumber("replicas", { min: 1, max: 10 }),
    networkConfiguration: { subnets: vpc.privateSubnetIds },
    taskDefinitionArgs: {
      container: {
        name: "app",
        image: image.imageUri,
        memory: 512,
        environment: [{ name: "DATABASE_URL", value: config.requireSecret("databaseUrl") }],
        portMappings: [{ containerPort: 8080, targetGroup: balancer.defaultTargetGroup }],
      },
    },
  },
  { dependsOn: [balancer], customTimeouts: { create: "20m" } },
);

export const url = pulumi.interpolate`http://${balancer.loadBalancer.dnsName}`;
