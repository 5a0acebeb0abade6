import { builtin, BUILTIN_NAMES, codedError, createRequire, isBuiltin, Module } from "#core";
import { refusals } from "#internal/placeholders";

function requireFrom(location: string | URL): NodeJS.Require {
  const text = String(location);
  const path = text.startsWith("file:") ? builtin("url").fileURLToPath(text) : text;
  if (!path.startsWith("/")) {
    const message = "The argument 'filename' must be a file URL object, file URL string, or absolute path string.";
    throw codedError("ERR_INVALID_ARG_VALUE", `${message} Received '${text}'`, TypeError);
  }
  return createRequire(path.endsWith("/") ? `${path}noop.js` : path);
}

const MISSING = `
  SourceMap findPackageJSON findSourceMap register registerHooks runMain stripTypeScriptTypes syncBuiltinESMExports
`;

export default Object.assign(Module, refusals("module", MISSING), {
  Module,
  builtinModules: BUILTIN_NAMES,
  createRequire: requireFrom,
  globalPaths: [],
  isBuiltin,
  // The host keeps compiled code in any case.
  enableCompileCache: () => ({ status: 2 }),
  flushCompileCache: () => undefined,
  getCompileCacheDir: () => undefined,
  getSourceMapsSupport: () => ({ enabled: true, nodeModules: false, generatedCode: false }),
  setSourceMapsSupport: () => undefined,
});
