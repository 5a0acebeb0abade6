import * as pulumi from "@pulumi/pulumi";

pulumi.runtime.invoke("test:index:fail", {}).then((found) => new pulumi.Stash("image", { input: found }));
