import * as pulumi from "@pulumi/pulumi";

pulumi.runtime.registerResourceTransform(({ name }) => {
  throw new Error(`${name} has no owner`);
});

new pulumi.Stash("database", { input: "orders" });
