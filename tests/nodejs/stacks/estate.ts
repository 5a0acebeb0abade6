// A little of everything that ends up in a stack's state.
import * as fs from "fs";
import * as pulumi from "@pulumi/pulumi";
import { Echo, Gen, Remote } from "./test";

const config = new pulumi.Config();
const region = config.require("region");

pulumi.runtime.registerResourceTransform(({ name, props, opts }) => {
  return name === "site" ? { props: { value: [props.value, region] }, opts } : undefined;
});

class Service extends pulumi.ComponentResource {
  constructor(name: string, opts: pulumi.ComponentResourceOptions) {
    super("acme:index:Service", name, {}, opts);
    const handler = pulumi.runtime.serializeFunction(async (path: string) => `${region}/${path}`);
    const code = handler.then(({ text }) => new pulumi.asset.AssetArchive({ "index.js": new pulumi.asset.StringAsset(text) }));
    new Echo("handler", code, { parent: this });
    this.registerOutputs({ region });
  }
}

class Provider extends pulumi.ProviderResource {}
class Lease extends pulumi.dynamic.Resource {}

const database = new Gen("database");
const remote = new Remote("remote", database.value);
new Service("service", { providers: [new Provider("test", "regional", { prefix: region })], dependsOn: remote });
new Echo("site", new pulumi.asset.FileAsset("test.ts"), { retainOnDelete: true });
new Echo("login", { password: config.requireSecret("password"), size: fs.statSync("test.ts").size });
database.items.apply((items) => items.forEach((item) => new Echo(`shard-${item}`, process.env.SHARD_SIZE)));
const lease = new Lease({ create: async () => ({ id: `lease-in-${region}`, outs: {} }) }, "lease", {});

export const url = pulumi.interpolate`db://${database.password}@${remote.value}`;
export const leaseId = lease.id;
