import * as pulumi from "@pulumi/pulumi";

new pulumi.Stash("database", { input: "orders" });
const again = new pulumi.Stash("database", { input: "customers" });
new pulumi.Stash("replica", { input: again.output });
