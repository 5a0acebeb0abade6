import * as pulumi from "@pulumi/pulumi";

const audit = new pulumi.ResourceHook("audit", () => {
  throw new Error("the change is not approved");
});

new pulumi.Stash("database", { input: "orders" }, { hooks: { beforeCreate: [audit] } });
