import * as pulumi from "@pulumi/pulumi";

const [size] = pulumi.deferredOutput<number>();
size.apply((count) => new pulumi.Stash("pool", { input: count }));
