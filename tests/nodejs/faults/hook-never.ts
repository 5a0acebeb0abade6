import * as pulumi from "@pulumi/pulumi";

const audit = new pulumi.ResourceHook("audit", () => new Promise<void>(() => {}));

new pulumi.Stash("database", { input: "orders" }, { hooks: { beforeCreate: [audit] } });
