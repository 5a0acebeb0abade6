import * as pulumi from "@pulumi/pulumi";

new pulumi.Stash("database", { input: "orders" });
export const endpoint = new Promise<string>(() => {});
