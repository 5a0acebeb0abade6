import * as pulumi from "@pulumi/pulumi";
import { Site } from "./site";

const config = new pulumi.Config();
const domain = config.require("domain");
const names = config.getObject<string[]>("sites") ?? ["shop", "blog"];
const token = config.getSecret("token") ?? pulumi.secret("change me");

const sites = names.map((name) => new Site(name, { domain, token, page: `<h1>Welcome to the ${name}</h1>` }));

export const urls = sites.map((site) => site.url);
export const authorization = sites[0]?.authorization;
