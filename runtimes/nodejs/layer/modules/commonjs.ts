// CommonJS. `Module` has the members that packages are known to call or to replace.

import { builtin } from "../core/builtins";
import { code } from "../core/code";
import { codedError, unsupported } from "../core/errors";
import { deployment } from "../core/host";
import { registerScript } from "../core/scripts";
import { isBuiltin } from "./builtin-names";
import { requireModule } from "./esm";
import { readJson } from "./files";
import { roleIn } from "./packages";
import { directoryOf, extensionOf, packageFolders, resolvePath } from "./paths";
import { extensions, resolve, tryResolve } from "./resolve";
import { detectModule, isModule, sourceOf } from "./sources";
import { wrap, WRAPPER, type ModuleBody } from "./wrapper";

type Loader = (module: Module, path: string) => void;

/** How the layer changes what other code loads. */
export interface Interceptor {
  /** What a module gets for a specifier in place of the real thing, if anything. */
  substitute(specifier: string, parent: Module): object | undefined;
  /** A file's exports in place of its own, if it is not to be run. */
  replace(path: string): object | undefined;
  /** Is called when a file has run, before its importer sees its exports. */
  loaded(module: Module): void;
}

let interceptor: Interceptor;

export function interceptWith(chosen: Interceptor): void {
  interceptor = chosen;
}

export class Module {
  static _cache: Record<string, Module> = Object.create(null);

  static _extensions: Record<string, Loader> = extensionTable();

  static _nodeModulePaths = packageFolders;

  id: string;
  path: string;
  exports: unknown = {};
  filename: string | null = null;
  loaded = false;
  children: Module[] = [];
  declare parent: Module | undefined;
  declare paths: string[];

  constructor(id = "", parent?: Module) {
    this.id = id;
    this.path = id.startsWith("/") ? directoryOf(id) : ".";
    Object.defineProperty(this, "parent", { value: parent, writable: true, configurable: true });
    parent?.children?.push(this);
  }

  static _resolveFilename(
    specifier: string,
    parent?: Module,
    _isMain?: boolean,
    options?: { paths?: string[] },
  ): string {
    if (isBuiltin(specifier)) {
      return specifier;
    }
    const own = parent?.filename ? directoryOf(parent.filename) : deployment.programDirectory;
    const directories = options?.paths?.map((path) => resolvePath(builtin("process").cwd(), path)) ?? [own];
    const last = directories.pop() ?? own;
    const earlier = directories.map((directory) => tryResolve(specifier, directory, "require"));
    return earlier.find(Boolean) ?? resolve(specifier, last, "require");
  }

  static _load(specifier: string, parent?: Module): unknown {
    const path = Module._resolveFilename(specifier, parent, false);
    if (isBuiltin(path)) {
      return builtin(path.replace(/^node:/, ""));
    }
    let module = Module._cache[path];
    if (!module) {
      module = new Module(path, parent);
      Module._cache[path] = module;
      try {
        module.load(path);
      } catch (error) {
        delete Module._cache[path];
        parent?.children?.splice(parent.children.indexOf(module), 1);
        throw error;
      }
    }
    return module.exports;
  }

  load(path: string): void {
    this.filename = path;
    this.paths = packageFolders(directoryOf(path));
    const replacement = interceptor.replace(path);
    if (replacement) {
      this.exports = replacement;
    } else {
      (Module._extensions[extensionOf(path)] ?? loadScript)(this, path);
      interceptor.loaded(this);
    }
    this.loaded = true;
  }

  require(specifier: string): unknown {
    if (typeof specifier !== "string" || specifier === "") {
      throw codedError("ERR_INVALID_ARG_VALUE", "The argument 'id' must be a non-empty string", TypeError);
    }
    return interceptor.substitute(specifier, this) ?? Module._load(specifier, this);
  }

  /** Runs a text that the program supplies. */
  _compile(text: string, path: string): unknown {
    return this.run((0, eval)(wrap(text)) as ModuleBody, path);
  }

  run(body: ModuleBody, path: string): unknown {
    return body.call(this.exports, this.exports, requireFor(this), this, path, directoryOf(path));
  }
}

/** The table is `require.extensions`, and what a program adds to it is tried by the resolver too. */
function extensionTable(): Record<string, Loader> {
  const table: Record<string, Loader> = Object.create(null);
  for (const extension of extensions) {
    table[extension] = loadScript;
  }
  table[".json"] = (module, path) => {
    module.exports = readJson(path);
  };
  table[".node"] = (_, path) => {
    throw unsupported(`the native addon ${path}`, "use a package that is plain JavaScript");
  };
  return new Proxy(table, {
    set(_, extension: string, loader: Loader) {
      if (!(extension in table)) {
        extensions.push(extension);
      }
      return Reflect.set(table, extension, loader);
    },
  });
}

function loadScript(module: Module, path: string): void {
  const body = isModule(path) ? undefined : compileScript(path);
  if (body) {
    module.run(body, path);
  } else {
    module.exports = requireModule(path);
  }
}

/** Returns `undefined` if the file turns out to be an ES module. */
export function compileScript(path: string): ModuleBody | undefined {
  const source = sourceOf(path);
  const text = (): string => wrap(source.text());
  registerScript(path, {
    role: roleIn(directoryOf(path)),
    text,
    sourceMap: source.sourceMap,
    wrapperLength: WRAPPER.length,
  });
  try {
    return code.runScript(path, source.version, text) as ModuleBody;
  } catch (error) {
    if (error instanceof SyntaxError && detectModule(path)) {
      return undefined;
    }
    throw error;
  }
}

/** Under Pulumi's launcher the program is not the main module either. */
const launcher = new Module(".");

function requireFor(module: Module): NodeJS.Require {
  const require = (specifier: string): unknown => module.require(specifier);
  const resolve = (specifier: string, options?: { paths?: string[] }): string =>
    Module._resolveFilename(specifier, module, false, options);
  resolve.paths = (specifier: string): string[] | null => {
    if (isBuiltin(specifier)) {
      return null;
    }
    return /^\.\.?(\/|$)/.test(specifier) ? [module.path] : module.paths;
  };
  require.resolve = resolve;
  require.main = launcher;
  require.extensions = Module._extensions;
  require.cache = Module._cache;
  return require as unknown as NodeJS.Require;
}

/** A `require` for a file that need not exist. */
export function createRequire(path: string): NodeJS.Require {
  const module = new Module(path);
  module.filename = path;
  module.paths = packageFolders(directoryOf(path));
  return requireFor(module);
}
