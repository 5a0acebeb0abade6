import * as pulumi from "@pulumi/pulumi";

if (!new pulumi.Config().get("enabled")) {
  process.exit(0);
}
new pulumi.Stash("database", { input: "orders" });
