import * as pulumi from "@pulumi/pulumi";

if (new pulumi.Config().get("region") === undefined) {
  pulumi.log.error("set the region first");
} else {
  new pulumi.Stash("database", { input: "orders" });
}
