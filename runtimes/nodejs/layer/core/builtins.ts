// Loads the layer's own modules on demand: Node's built-ins, and what they share.

import { code } from "./code";
import { Role } from "./engine";
import { registerScript } from "./scripts";

/** The files in `layer/builtins`, which `bundle.mjs` lists. A dot in a name stands for a slash. */
declare const BUILTIN_MODULES: string[];

/** The built-ins that the layer's first script uses itself. */
interface Known {
  process: NodeJS.Process;
  url: typeof import("node:url");
  util: typeof import("node:util");
}

type Exports = Record<string, unknown>;
type Body = (module: { exports: Exports }, require: (specifier: string) => unknown) => void;

const WRAPPER = "(function (module, require) {";

const implemented = new Set(BUILTIN_MODULES.map((file) => file.replace(".", "/")));
const modules = new Map<string, { exports: Exports }>();
let core: object;

/** Sets what the modules get for `#core`. */
export function shareCore(exports: object): void {
  core = exports;
}

/** A built-in module, by its name without `node:`. It is the default export of its file. */
export function builtin<Name extends keyof Known>(name: Name): Known[Name];
export function builtin(name: string): Exports;
export function builtin(name: string): unknown {
  if (!implemented.has(name)) {
    return internal<{ standIn(name: string): unknown }>("unsupported").standIn(name);
  }
  return load(`builtins/${name.replace("/", ".")}`, `node:${name}`).default;
}

/** The exports of a file in `layer/internal`. */
export function internal<Module>(name: string): Module {
  return load(`internal/${name}`, `node:internal/${name}`) as Module;
}

function load(file: string, name: string): Exports {
  let module = modules.get(file);
  if (!module) {
    const path = `/.wardian/lib/${file}.js`;
    const text = (): string => `${WRAPPER}${code.read(path)}\n})`;
    const version = code.digest(path);
    if (version === undefined) {
      throw new Error(`the runtime lacks its file \`lib/${file}.js\``);
    }
    registerScript(name, { role: Role.Library, text, wrapperLength: WRAPPER.length });
    const body = code.runScript(name, version, text) as Body;
    module = { exports: {} };
    modules.set(file, module);
    body(module, requireInLayer);
  }
  return module.exports;
}

function requireInLayer(specifier: string): unknown {
  if (specifier === "#core") {
    return core;
  }
  if (specifier.startsWith("#internal/")) {
    return internal(specifier.slice("#internal/".length));
  }
  return builtin(specifier.replace(/^node:/, ""));
}
