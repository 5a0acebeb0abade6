// Dynamic providers, as an object and as a class. Their serialized code is an input of each resource.
import { randomUUID } from "crypto";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const endpoint = config.require("endpoint");
const token = config.requireSecret("token");

class FlagProvider implements pulumi.dynamic.ResourceProvider {
  private async send(method: string, path: string, body?: object) {
    const headers = { authorization: `Bearer ${token.get()}` };
    return fetch(`${endpoint}/${path}`, { method, headers, body: JSON.stringify(body) });
  }

  async create(inputs: any) {
    await this.send("PUT", inputs.key, inputs);
    return { id: inputs.key, outs: inputs };
  }

  async diff(_id: string, olds: any, news: any) {
    return { changes: olds.enabled !== news.enabled, replaces: olds.key === news.key ? [] : ["key"] };
  }

  async delete(id: string) {
    await this.send("DELETE", id);
  }
}

class Flag extends pulumi.dynamic.Resource {
  constructor(name: string, args: { key: pulumi.Input<string>; enabled: boolean }) {
    super(new FlagProvider(), name, args, undefined, "flags", "Flag");
  }
}

const identifiers: pulumi.dynamic.ResourceProvider = { create: async () => ({ id: randomUUID(), outs: {} }) };
class Identifier extends pulumi.dynamic.Resource {}

const release = new Identifier(identifiers, "release", {});
new Identifier(identifiers, "build", {});
export const flag = new Flag("new-checkout", { key: pulumi.interpolate`checkout-${release.id}`, enabled: true }).id;
