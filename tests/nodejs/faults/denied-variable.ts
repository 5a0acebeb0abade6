// case: {"environment": {"AWS_SECRET_ACCESS_KEY": "wJalrXUtnFEMI"}}
import * as pulumi from "@pulumi/pulumi";

new pulumi.Stash("loot", { input: process.env.AWS_SECRET_ACCESS_KEY });
