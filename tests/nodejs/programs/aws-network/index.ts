// An async entry point that awaits plain invokes before it declares anything.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { Network } from "./network";

export = async () => {
  const config = new pulumi.Config();
  const { cidr, zones } = config.requireObject<{ cidr: string; zones: number }>("network");
  const provider = new aws.Provider("regional", { defaultTags: { tags: { stack: pulumi.getStack() } } });
  const [available, caller] = await Promise.all([
    aws.getAvailabilityZones({ state: "available" }, { provider }),
    aws.getCallerIdentity(),
  ]);
  const network = new Network("main", { cidr, zones: available.names.slice(0, zones) }, { providers: [provider] });

  if (config.getBoolean("bastion")) {
    const filters = [{ name: "name", values: ["debian-13-*"] }];
    const image = aws.ec2.getAmiOutput({ mostRecent: true, owners: [caller.accountId], filters }, { parent: network });
    const script = ["#!/bin/sh", "echo 'héllo' > /etc/motd"].join("\n");
    new aws.ec2.Instance(
      "bastion",
      {
        ami: image.id,
        instanceType: aws.ec2.InstanceType.T3_Micro,
        subnetId: network.subnets[0].id,
        userDataBase64: Buffer.from(script).toString("base64"),
      },
      { dependsOn: network, ignoreChanges: ["ami"] },
    );
  }
  return { vpcId: network.vpcId, subnetIds: network.subnets.map((subnet) => subnet.id) };
};
