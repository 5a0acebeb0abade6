// Each way to read another stack's outputs.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

const network = new pulumi.StackReference(`${pulumi.getOrganization()}/network/${pulumi.getStack()}`);

export = async () => {
  const group = new aws.ec2.SecurityGroup("app", { vpcId: network.requireOutput("vpcId") });
  for (const subnetId of await network.requireOutputValue("subnets")) {
    new aws.ec2.NetworkInterface(subnetId, { subnetId, securityGroups: [group.id] });
  }
  const database = network.getOutput("database");
  new aws.ssm.Parameter("password", { type: "SecureString", value: database.apply((it) => it.password) });

  const details = await network.getOutputDetails("database");
  return {
    detailKeys: Object.keys(details),
    secretNames: network.secretOutputNames,
    absent: network.getOutput("absent").apply((value) => value ?? "a default"),
    refusal: await network.getOutputValue("database").catch((error) => error.message),
  };
};
