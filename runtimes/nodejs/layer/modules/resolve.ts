// Finds the file that a specifier names. `import` is as lenient about extensions as `require`, as it is under tsx.

import { builtin } from "../core/builtins";
import { Role } from "../core/engine";
import { codedError, withHelp } from "../core/errors";
import { host } from "../core/host";
import { isBuiltin } from "./builtin-names";
import { directoryAt, fileAt, requireReadable } from "./files";
import { mapSubpath } from "./package-exports";
import { manifestIn, roleIn, scopeOf, type Package } from "./packages";
import { childOf, directoryOf, resolvePath } from "./paths";
import { aliasTargets } from "./tsconfig";

export type Mode = "require" | "import";

const CONDITIONS = { require: ["node", "require", "module-sync"], import: ["node", "import", "module-sync"] };

/** The extensions that are tried, in order. A program may add to them through `require.extensions`. */
export const extensions = [".js", ".json", ".node", ...(host.setting("typescript") === "false" ? [] : [".ts", ".tsx"])];

const RELATIVE = /^(\.\.?(\/|$)|\/)/;
const DIRECTORY_ONLY = /(^|\/)\.{0,2}$/;
const PACKAGE = /^((?:@[^/]+\/)?[^/]+)(.*)$/s;

const resolved = new Map<string, string>();

/** Returns a real path, or `node:` and a built-in's name. Throws if there is no such module. */
export function resolve(specifier: string, directory: string, mode: Mode): string {
  const found = tryResolve(specifier, directory, mode);
  if (found !== undefined) {
    return found;
  }
  if (specifier.startsWith("node:")) {
    throw codedError("ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${specifier}`);
  }
  const isRelative = RELATIVE.test(specifier);
  const paths = isRelative ? [resolvePath(directory, specifier)] : aliasesOf(specifier, directory);
  requireReadable(paths.flatMap((path) => [...fileCandidates(path), path]));
  const code = mode === "import" ? "ERR_MODULE_NOT_FOUND" : "MODULE_NOT_FOUND";
  const help = isRelative ? "correct the path" : "add the package to package.json, and run `pulumi install`";
  throw withHelp(codedError(code, `Cannot find module '${specifier}'`), help);
}

export function tryResolve(specifier: string, directory: string, mode: Mode): string | undefined {
  if (isBuiltin(specifier)) {
    return specifier.startsWith("node:") ? specifier : `node:${specifier}`;
  }
  return remembered(`${mode}\0${directory}\0${specifier}`, () => search(specifier, directory, mode));
}

/** Only a success is remembered, since a program may write a module and then load it. */
function remembered(key: string, find: () => string | undefined): string | undefined {
  let found = resolved.get(key);
  if (found === undefined) {
    found = find();
    if (found !== undefined) {
      resolved.set(key, found);
    }
  }
  return found;
}

function search(specifier: string, directory: string, mode: Mode): string | undefined {
  if (mode === "import" && specifier.startsWith("file:")) {
    return asFile(builtin("url").fileURLToPath(specifier));
  }
  if (RELATIVE.test(specifier)) {
    const path = resolvePath(directory, specifier);
    return DIRECTORY_ONLY.test(specifier) ? asDirectory(path) : asFileOrDirectory(path);
  }
  const found = specifier.startsWith("#")
    ? fromImports(specifier, directory, mode)
    : fromPackages(specifier, directory, mode);
  return found ?? aliasesOf(specifier, directory).map(asFileOrDirectory).find(Boolean);
}

/** Packages come first, so that a project whose `paths` are only for the type checker loads what Node.js loads. */
function aliasesOf(specifier: string, directory: string): string[] {
  return roleIn(directory) === Role.User ? aliasTargets(specifier) : [];
}

function fileCandidates(path: string): string[] {
  const withExtensions = extensions.map((extension) => path + extension);
  // TypeScript names a module by the file that it would be compiled to.
  const sources = /\.[cm]?js$/.test(path) ? [path.replace(/js$/, "ts"), path.replace(/js$/, "tsx")] : [];
  return [path, ...withExtensions, ...sources];
}

function asFile(path: string): string | undefined {
  // Nearly every search ends with one of the first two candidates.
  const common = fileAt(path) ?? fileAt(`${path}.js`);
  if (common !== undefined) {
    return common;
  }
  for (const candidate of fileCandidates(path).slice(2)) {
    const found = fileAt(candidate);
    if (found !== undefined) {
      return found;
    }
  }
  return undefined;
}

function asDirectory(path: string): string | undefined {
  const directory = directoryAt(path);
  if (directory === undefined) {
    return undefined;
  }
  const main = manifestIn(directory)?.main;
  const entry = typeof main === "string" && main !== "" ? resolvePath(directory, main) : undefined;
  const fromMain = entry && (asFile(entry) ?? asFile(childOf(entry, "index")));
  return fromMain ?? asFile(childOf(directory, "index"));
}

function asFileOrDirectory(path: string): string | undefined {
  return asFile(path) ?? asDirectory(path);
}

function fromImports(specifier: string, directory: string, mode: Mode): string | undefined {
  const scope = scopeOf(directory);
  const target = scope?.manifest.imports ? mapSubpath(scope.manifest.imports, specifier, CONDITIONS[mode]) : undefined;
  return scope && target && !target.startsWith("#") ? tryResolve(target, scope.directory, mode) : undefined;
}

function fromPackages(specifier: string, directory: string, mode: Mode): string | undefined {
  const [, name = "", subpath = ""] = PACKAGE.exec(specifier) ?? [];
  const own = scopeOf(directory);
  if (own?.manifest.name === name && own.manifest.exports) {
    return fromExports(own, subpath, mode);
  }
  return fromFolders(specifier, directory, mode);
}

/**
 * Searches the `node_modules` of a directory and of those above it. Each level's result is remembered, so a provider's
 * hundreds of folders share the search above them.
 */
function fromFolders(specifier: string, directory: string, mode: Mode): string | undefined {
  return remembered(`${mode}\0${directory}\0\0${specifier}`, () => {
    const folder = childOf(directory, "node_modules");
    if (!directory.endsWith("/node_modules") && directoryAt(folder) !== undefined) {
      const [, name = "", subpath = ""] = PACKAGE.exec(specifier) ?? [];
      const root = directoryAt(`${folder}/${name}`);
      const manifest = root === undefined ? undefined : manifestIn(root);
      if (root !== undefined && manifest?.exports) {
        return fromExports({ directory: root, manifest }, subpath, mode);
      }
      const path = resolvePath(folder, specifier);
      const found = specifier.endsWith("/") ? asDirectory(path) : asFileOrDirectory(path);
      if (found !== undefined) {
        return found;
      }
    }
    return directory === "/" ? undefined : fromFolders(specifier, directoryOf(directory), mode);
  });
}

function fromExports({ directory, manifest }: Package, subpath: string, mode: Mode): string | undefined {
  const target = mapSubpath(manifest.exports, `.${subpath}`, CONDITIONS[mode]);
  if (target === undefined) {
    const problem = subpath ? `Package subpath '.${subpath}' is not defined by "exports"` : 'No "exports" main defined';
    throw codedError("ERR_PACKAGE_PATH_NOT_EXPORTED", `${problem} in ${directory}/package.json`);
  }
  return asFile(resolvePath(directory, target));
}
