// Three mistakes that put a secret in the state as plain text under Node.js.
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();

new pulumi.Stash("read-as-plain", { input: { url: `db://app:${config.require("password")}@db`, port: 5432 } });

const escaped = new Promise((resolve) => config.requireSecret("password").apply(resolve));
new pulumi.Stash("carried-out-of-apply", { input: escaped });

// A function that captures the configuration takes all of it along.
const handler = pulumi.runtime.serializeFunction(() => config.get("region"));
new pulumi.Stash("serialized", { input: handler.then(({ text }) => text) });
