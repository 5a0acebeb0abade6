import * as pulumi from "@pulumi/pulumi";

new pulumi.Stash("first", { input: 1 });
new pulumi.Config().require("region");
