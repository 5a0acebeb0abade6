// JavaScript as ES modules, with `exports`, `imports`, JSON, CommonJS, and an async function as the default export.
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { interpolate } from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import legacy, { owner } from "#platform";
import { issued, nameFor } from "es-modules/naming";
import { v5 } from "uuid";
import regions from "./regions.json" with { type: "json" };

const require = createRequire(import.meta.url);

export default async function () {
  const names = {};
  for (const region of regions) {
    const { default: settings } = await import(`#regions/${region}`);
    const keepers = { owner, id: v5(region, v5.DNS) };
    const pet = new random.RandomPet(nameFor(region), { length: settings.replicas, keepers });
    names[region] = interpolate`${pet.id}.${region}`;
  }
  return {
    names,
    issued,
    legacy: legacy.file,
    sameInstance: require("./legacy.cjs") === legacy,
    here: path.relative(process.cwd(), fileURLToPath(import.meta.url)),
    folder: path.basename(import.meta.dirname),
    resolved: path.basename(import.meta.resolve("#regions/north")),
  };
}
