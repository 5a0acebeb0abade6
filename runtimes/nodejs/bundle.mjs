// Bundles the layer into `lib`: one script for the start, one for the compiler, and one for each module that is
// loaded on demand. It also writes the licences of the packages that went into them to `LICENSES`.

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { basename } from "node:path";

import { build } from "esbuild";

const sourcesIn = (folder) =>
  readdirSync(`layer/${folder}`)
    .filter((name) => name.endsWith(".ts") && !name.endsWith(".d.ts"))
    .map((name) => `layer/${folder}/${name}`);

const common = {
  bundle: true,
  format: "cjs",
  platform: "neutral",
  mainFields: ["module", "main"],
  target: "es2024",
  outbase: "layer",
  outdir: "lib",
  metafile: true,
  logLevel: "warning",
  legalComments: "none",
  define: { BUILTIN_MODULES: JSON.stringify(sourcesIn("builtins").map((path) => basename(path, ".ts"))) },
};

// A plugin, because `external` would also take `buffer/`, which is how a package of a built-in's name is imported.
const loadedByTheLayer = (isExternal) => ({
  name: "loaded by the layer",
  setup(bundler) {
    // `readable-stream` asks for the package, which lacks one of Node's encodings.
    bundler.onResolve({ filter: /^string_decoder\/$/ }, () => ({ path: "node:string_decoder", external: true }));
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) => (isExternal(path) ? { path, external: true } : undefined));
  },
});
const isOnDemand = (path) => path.startsWith("node:") || builtinModules.includes(path) || path.startsWith("#internal/");

const results = await Promise.all([
  build({ ...common, entryPoints: ["layer/boot.ts", "layer/compiler.ts"], plugins: [loadedByTheLayer(isOnDemand)] }),
  build({
    ...common,
    entryPoints: [...sourcesIn("builtins"), ...sourcesIn("internal")],
    plugins: [loadedByTheLayer((path) => isOnDemand(path) || path === "#core")],
  }),
]);

const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
const folders = new Set(inputs.map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]));
let licenses = "";
for (const folder of [...folders].filter((folder) => folder && existsSync(folder)).sort()) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  licenses += `\n==== ${name} ${version}: ${license}\n\n`;
  for (const file of readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name))) {
    licenses += readFileSync(`${folder}/${file}`, "utf8");
  }
}
writeFileSync("LICENSES", licenses);
