import * as pulumi from "@pulumi/pulumi";

new pulumi.Stash("database", { input: "orders" });
process.exitCode = 3;
