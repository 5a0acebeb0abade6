// CommonJS that requires ES modules, JSON and a folder, and probes for a package that is not installed.
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import { v5 } from "uuid";

const { sizes, default: title } = require("./sizes.mjs");
const { describe } = require("./lib");
const stage = require(`./stages/${new pulumi.Config().require("stage")}`);

function optional(name: string) {
  try {
    return require(name);
  } catch (error: any) {
    return error.code;
  }
}

for (const host of stage.hosts) {
  const keepers = { id: v5(host, v5.DNS), description: describe(host) };
  new random.RandomId(host, { byteLength: sizes.get(stage.size), keepers });
}

export const facts = {
  title,
  absent: optional("left-out-on-purpose"),
  unexported: optional("uuid/dist/v5.js"),
  isCached: require.resolve("./lib") in require.cache,
  sdk: require("@pulumi/pulumi/package.json").version,
};
export const lazily = import("./sizes.mjs").then((module) => module.sizes.size);
