// A program that uses much of the runtime. Each release keeps a copy, with its stack.

import * as pulumi from "@pulumi/pulumi";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const password = new pulumi.Config().requireSecret("password");

class Echo extends pulumi.CustomResource {
  constructor(name: string, inputs: pulumi.Inputs, options?: pulumi.CustomResourceOptions) {
    super("test:index:Echo", name, inputs, options);
  }
}

pulumi.runtime.registerResourceTransform(({ name, props, opts }) =>
  name === "server" ? { props: { ...props, owner: "shop" }, opts } : undefined,
);

const site = new pulumi.ComponentResource("shop:index:Site", "site");
const manifest = readFileSync("package.json");
const server = new Echo(
  "server",
  {
    key: password,
    release: process.env.RELEASE ?? "none",
    digest: createHash("sha256").update(manifest).digest("hex"),
    packed: gzipSync(manifest).toString("base64"),
    zones: ["b", "A", "ä"].sort((one, other) => one.localeCompare(other)),
  },
  { parent: site },
);

const greeting = "Hello";
const handler = pulumi.runtime.serializeFunction((name: string) => `${greeting}, ${name}!`);
new Echo("function", { code: handler.then(({ text }) => new pulumi.asset.StringAsset(text)) }, { dependsOn: server });

server.id.apply(() => new pulumi.Stash("late", { input: 0.1 + 0.2 }));

export { password };
