// ES modules. QuickJS links and runs them, and anything else that one imports is given a facade.

import { builtin, internal } from "../core/builtins";
import { cached, code } from "../core/code";
import { engine, Role } from "../core/engine";
import { codedError, positionFor, withPosition } from "../core/errors";
import { deployment } from "../core/host";
import { registerScript, roleOfScript } from "../core/scripts";
import { compileScript, createRequire } from "./commonjs";
import { readText } from "./files";
import { directoryOf, extensionOf } from "./paths";
import { resolve, tryResolve } from "./resolve";
import { isModule, sourceOf } from "./sources";

/** The module that shows a CommonJS module, a JSON file or a built-in to `import`. That module's path follows. */
const FACADE = "facade:";

/** The module that shows an ES module with a default export to `require`. */
const INTEROP = "interop:";

const STANDS_FOR_EXPORTS = "module.exports";

export function resolveModule(importer: string, specifier: string): string {
  if (importer.startsWith(INTEROP)) {
    return specifier;
  }
  try {
    const directory = importer.startsWith("/") ? directoryOf(importer) : deployment.programDirectory;
    return moduleNameOf(resolve(specifier, directory, "import"));
  } catch (error) {
    throw atImport(error as Error, importer, specifier);
  }
}

function moduleNameOf(path: string): string {
  const mayBeDetected = extensionOf(path) === ".js" && !isModule(path);
  return isModule(path) || (mayBeDetected && !compileScript(path)) ? path : FACADE + path;
}

/** No line of the importer is running while its imports are resolved, so the specifier is looked for in its text. */
function atImport(error: Error, importer: string, specifier: string): Error {
  if (positionFor(error) || roleOfScript(importer) !== Role.User) {
    return error;
  }
  const lines = readText(importer).split("\n");
  const columnIn = (line: string): number => Math.max(line.indexOf(`"${specifier}"`), line.indexOf(`'${specifier}'`));
  const index = lines.findIndex((line) => columnIn(line) >= 0);
  return index < 0 ? error : withPosition(error, [importer, index + 1, columnIn(lines[index] as string) + 1]);
}

export function declareModule(name: string): void {
  if (name.startsWith(FACADE)) {
    declareFacade(name, name.slice(FACADE.length));
  } else if (name.startsWith(INTEROP)) {
    const from = `from ${JSON.stringify(name.slice(INTEROP.length))};`;
    declareText(name, `export * ${from} export { default } ${from} export const __esModule = true;`);
  } else {
    declareFile(name);
  }
}

function declareText(name: string, text: string): void {
  code.declareModule(name, text, () => text);
}

function declareFile(path: string): void {
  const source = sourceOf(path);
  const text = (): string => source.text().replace(/^\uFEFF/, "");
  registerScript(path, { role: source.role, text, sourceMap: source.sourceMap, wrapperLength: 0 });
  code.declareModule(path, source.version, text);
  const toUrl = (file: string): string => (file.startsWith("/") ? builtin("url").pathToFileURL(file).href : file);
  Object.assign(engine.importMeta(path), {
    dirname: directoryOf(path),
    filename: path,
    main: false,
    resolve: (specifier: string): string =>
      /^\.{0,2}\//.test(specifier)
        ? new URL(specifier, toUrl(path)).href
        : toUrl(resolve(specifier, directoryOf(path), "import")),
    url: toUrl(path),
  });
}

/** As in Node.js, the module runs in its turn among the importer's others, and its exports are read once then. */
function declareFacade(name: string, path: string): void {
  const isBuiltin = path.startsWith("node:");
  const found = isBuiltin ? Object.keys(builtin(path.slice("node:".length))) : exportNames(path, new Set());
  const names = [...new Set(found)].filter(
    (key) => key !== "default" && key !== STANDS_FOR_EXPORTS && key.isWellFormed(),
  );
  const lines = ["const exports = import.meta.load();", "export default exports;"];
  if (!isBuiltin && extensionOf(path) !== ".json") {
    lines.push(`export { exports as "${STANDS_FOR_EXPORTS}" };`);
  }
  names.forEach((key, index) => {
    const quoted = JSON.stringify(key);
    lines.push(`const _${index} = import.meta.read(exports, ${quoted}); export { _${index} as ${quoted} };`);
  });
  declareText(name, lines.join("\n"));
  Object.assign(engine.importMeta(name), { load: () => createRequire(isBuiltin ? "/" : path)(path), read: readExport });
}

function readExport(exports: Record<string, unknown>, name: string): unknown {
  try {
    return Object.hasOwn(exports, name) ? exports[name] : undefined;
  } catch {
    // Node.js, too, ignores a getter that throws.
    return undefined;
  }
}

/** The names that Node.js finds in a CommonJS module without running it. */
function exportNames(path: string, seen: Set<string>): string[] {
  if (seen.has(path) || [".json", ".node"].includes(extensionOf(path)) || isModule(path)) {
    return [];
  }
  seen.add(path);
  const source = sourceOf(path);
  const { exports, reexports } = cached(`exports ${source.version} ${path}`, () =>
    internal<typeof import("#internal/export-lexer")>("export-lexer").findExports(source.text()),
  );
  const others = reexports.map((specifier) => tryResolve(specifier, directoryOf(path), "require"));
  return exports.concat(others.flatMap((other) => (other?.startsWith("/") ? exportNames(other, seen) : [])));
}

/** `require` of an ES module. */
export function requireModule(path: string): unknown {
  const namespace = evaluateNow(path);
  if (STANDS_FOR_EXPORTS in namespace) {
    return namespace[STANDS_FOR_EXPORTS];
  }
  return "default" in namespace && !("__esModule" in namespace) ? evaluateNow(INTEROP + path) : namespace;
}

function evaluateNow(name: string): Record<string, unknown> {
  const promise = engine.evaluateModule(name);
  if (!promise) {
    throw codedError("ERR_REQUIRE_CYCLE_MODULE", `Cannot require() ES Module ${name} in a cycle.`);
  }
  const { state, result } = engine.describePromise(promise) ?? {};
  if (state === "pending") {
    const message = "require() cannot be used on an ESM graph with top-level await. Use import() instead.";
    throw codedError("ERR_REQUIRE_ASYNC_MODULE", message);
  }
  if (state === "rejected") {
    promise.catch(() => undefined);
    throw result;
  }
  return engine.moduleNamespace(name);
}

export async function importFile(path: string): Promise<Record<string, unknown>> {
  const name = moduleNameOf(path);
  await engine.evaluateModule(name);
  return engine.moduleNamespace(name);
}
