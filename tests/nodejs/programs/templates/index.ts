// Common libraries, at the jobs that programs give them.
import * as fs from "fs";
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import dayjs from "dayjs";
import Handlebars from "handlebars";
import _ from "lodash";
import semver from "semver";
import { v4, v5, validate } from "uuid";
import YAML from "yaml";
import { z } from "zod";

const Settings = z.object({
  name: z.string().min(1),
  versions: z.array(z.string()),
  released: z.iso.date(),
  replicas: z.number().int().default(2),
});
const settings = Settings.parse(new pulumi.Config().requireObject("settings"));
const name = _.kebabCase(settings.name);

const servers = _.times(settings.replicas * 2, (index) => ({
  pool: index % 2 ? "green" : "blue",
  host: new random.RandomPet(`${name}-${_.padStart(`${index}`, 2, "0")}`).id,
  port: 8000 + index,
}));

Handlebars.registerHelper("upper", (text: string) => text.toUpperCase());
const template = Handlebars.compile(fs.readFileSync(`${__dirname}/proxy.conf.hbs`, "utf8"));
const until = dayjs(settings.released).add(11, "month").format("D MMMM YYYY");

export const proxy = pulumi
  .output(servers)
  .apply((known) => template({ title: `${settings.name} & co`, until, upstreams: _.groupBy(known, "pool") }));
export const values = YAML.stringify(
  _.merge({ image: { pull: "always" } }, { image: { tag: semver.maxSatisfying(settings.versions, "^1") } }),
);
export const banner = _.template("<%= name %> has <%- count %> servers")({ name, count: servers.length });
export const ids = { stable: v5(name, v5.URL), freshIsValid: validate(v4()) };
export const problems = Settings.safeParse({ name: "" }).error?.issues.map((issue) => issue.message);
