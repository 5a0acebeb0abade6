// Each resource option, set and unset. An SDK ignores those that are newer than it is.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

const shared = aws.ec2.Vpc.get("shared", "vpc-0a1b", { cidrBlock: "10.0.0.0/16" });
const key = new aws.kms.Key("data", {}, { protect: true, retainOnDelete: true });
const adopted = new aws.s3.Bucket("adopted", { bucket: "acme-logs" }, { import: "acme-logs", ignoreChanges: ["tags"] });

const guarded = new pulumi.ComponentResource("acme:index:Guarded", "guarded", {}, { protect: true });
new aws.sns.Topic("inherits", {}, { parent: guarded });
new aws.sns.Topic("opts-out", {}, { parent: guarded, protect: false, retainOnDelete: false, deleteBeforeReplace: false });

const database = new aws.rds.Instance(
  "main",
  { instanceClass: "db.t4g.small", kmsKeyId: key.arn, tags: { vpc: shared.id, cidr: shared.cidrBlock } },
  {
    dependsOn: pulumi.output([Promise.resolve(adopted), guarded]),
    deleteBeforeReplace: true,
    replaceOnChanges: ["tags.vpc"],
    customTimeouts: { create: "1h", update: "90m", delete: "30s" },
    additionalSecretOutputs: ["address"],
    hideDiffs: ["tags"],
    version: "6.0.0",
  },
);

const options = { deletedWith: database, replaceWith: [database], replacementTrigger: { schema: 4, key: key.id } };
new aws.ssm.Parameter("address", { type: "String", value: database.address }, options);
aws.ec2.Subnet.get("found-later", database.id);
