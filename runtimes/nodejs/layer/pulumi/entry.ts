// Finds and runs the program's entry point, by the rules of Pulumi's own launcher.

import { withHelp } from "../core/errors";
import { deployment, host } from "../core/host";
import { createRequire } from "../modules/commonjs";
import { importFile } from "../modules/esm";
import { directoryAt, fileAt, find } from "../modules/files";
import { scopeOf } from "../modules/packages";
import { childOf, directoryOf, resolvePath } from "../modules/paths";
import { tryResolve } from "../modules/resolve";
import { isModule } from "../modules/sources";

const directory = deployment.programDirectory;
const given = host.setting("entry") ?? ".";

/** Runs the top level, and returns the stack's outputs. */
export async function runProgram(): Promise<unknown> {
  for (const specifier of host.setting("preload")?.split("\n") ?? []) {
    await preload(specifier);
  }
  const path = entryFile();
  const exported = isModule(path) ? outputsOfModule(await importFile(path)) : createRequire(path)(path);
  return typeof exported === "function" ? exported() : exported;
}

function preload(specifier: string): unknown {
  const path = tryResolve(specifier, directory, "import");
  return path?.startsWith("/") && isModule(path) ? importFile(path) : createRequire(`${directory}/preload`)(specifier);
}

function outputsOfModule(namespace: Record<string, unknown>): unknown {
  if ("default" in namespace && Object.keys(namespace).length > 1) {
    throw new Error("the entry point has a default export and named exports, and may have only one kind");
  }
  return "default" in namespace ? namespace.default : namespace;
}

function entryFile(): string {
  const start = given === "." ? (namedByPackage() ?? directory) : resolvePath(directory, given);
  const isDirectory = directoryAt(start) !== undefined;
  if (isDirectory && fileAt(childOf(start, "index.js")) && fileAt(childOf(start, "index.ts"))) {
    host.warn("the project has both index.js and index.ts, and names no entry point, so index.js is run");
  }
  const candidates = isDirectory ? [`${start}/`, `${start}/index.mjs`, `${start}/index.mts`] : [start];
  const found = candidates.map((candidate) => tryResolve(candidate, directory, "require")).find(Boolean);
  if (found === undefined) {
    const help = "add an index.ts or an index.js, or name the entry point with `main` in Pulumi.yaml";
    throw withHelp(new Error(`the program has no entry point at ${start}`), help);
  }
  return found;
}

/** The entry point that `package.json` names, if it names one that exists. */
function namedByPackage(): string | undefined {
  const scope = scopeOf(directory) ?? scopeOf(directoryOf(directory));
  const { exports, main } = scope?.manifest ?? {};
  const root = typeof exports === "object" ? (exports as Record<string, unknown> | null)?.["."] : (exports ?? main);
  const conditions = root as Record<string, unknown> | null | undefined;
  const name = typeof root === "object" ? (conditions?.default ?? conditions?.require ?? conditions?.import) : root;
  if (!scope || typeof name !== "string" || name === "") {
    return undefined;
  }
  const path = resolvePath(scope.directory, name);
  if (!find(path)) {
    host.warn(`package.json names the entry point \`${name}\`, which does not exist, so the project's folder is run`);
    return undefined;
  }
  return path;
}
