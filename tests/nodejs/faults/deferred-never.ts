import * as pulumi from "@pulumi/pulumi";

const [address] = pulumi.deferredOutput<string>();
new pulumi.Stash("record", { input: address.apply((text) => text.toUpperCase()) });
