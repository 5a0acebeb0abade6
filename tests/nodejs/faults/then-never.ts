import * as pulumi from "@pulumi/pulumi";

const { promise } = Promise.withResolvers<string>();
promise.then((name) => new pulumi.Stash(name, { input: "orders" }));
