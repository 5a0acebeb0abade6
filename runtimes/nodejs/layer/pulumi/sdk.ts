// Where the layer meets each copy of `@pulumi/pulumi` that the program loads. None of the SDK's files is edited.

import { memoize } from "../core/memoize";
import { Module, type Interceptor } from "../modules/commonjs";
import { packageOf, SDK } from "../modules/packages";
import { directoryOf } from "../modules/paths";
import { grpc } from "./grpc";
import { lazyModule } from "./lazy";
import { tameProbe } from "./probes";
import { watchCallbacks } from "./seams/callbacks";
import { inspector, inspectorHooks, loadGlobalsFirst } from "./seams/closures";
import { readConfigFromHost, watchSecretGetters } from "./seams/config";
import { watchInvokes } from "./seams/invokes";
import { watchLoggedErrors } from "./seams/log";
import { watchOutputs } from "./seams/outputs";
import { encodeStringsNatively } from "./seams/protobuf";
import { watchResourceOutputs } from "./seams/resource-outputs";
import { watchResources } from "./seams/resources";
import { missingSeam, wrapIfPresent, type Exports } from "./seams/wrap";

type Seam = (exports: Exports, require: (specifier: string) => unknown) => void;

/** A version that lacks one of these files cannot be run. */
const REQUIRED_SEAMS: Record<string, Seam> = {
  "config.js": watchSecretGetters,
  "output.js": watchOutputs,
  "runtime/config.js": readConfigFromHost,
  "runtime/invoke.js": watchInvokes,
  "runtime/resource.js": watchResources,
  "runtime/rpc.js": watchResourceOutputs,
};

const SEAMS: Record<string, Seam> = {
  ...REQUIRED_SEAMS,
  "log/index.js": watchLoggedErrors,
  "runtime/callbacks.js": watchCallbacks,
  "runtime/closure/createClosure.js": loadGlobalsFirst,
  // The host finds what is stuck, and has the user's lines. The SDK's own means take a stack trace for each promise.
  "runtime/debuggable.js": (exports) => wrapIfPresent(exports, "debuggablePromise", () => (promise) => promise),
  "runtime/stackTrace.js": (exports) => wrapIfPresent(exports, "getStackTrace", () => () => []),
};

const REPLACEMENTS: Record<string, object> = {
  "runtime/closure/v8.js": inspector,
  "runtime/closure/v8Hooks.js": inspectorHooks,
};

/** What only the Automation API, providers and function serialization need. */
const LAZY =
  /^(@npmcli\/arborist|@opentelemetry\/api|fdir|js-yaml|normalize-package-data|picomatch|pkg-dir|semver|typescript|upath|\.\/automation|\.\/provider|(\.\.\/)+typescript-shim)$/;

/** The runtime compiles TypeScript and maps positions itself. */
const NEEDLESS = /^(ts-node\/register(\/transpile-only)?|tsx(\/cjs|\/esm)?|source-map-support\/register)(\.js)?$/;

const sdkRootOf = memoize((directory: string): string | undefined => {
  const owner = packageOf(directory);
  return owner?.manifest.name === SDK ? owner.directory : undefined;
});

/** A file's path inside the SDK, or `undefined` if it is not the SDK's. */
function pathInSdk(path: string | null): string | undefined {
  const root = path?.startsWith("/") ? sdkRootOf(directoryOf(path)) : undefined;
  return root && path?.slice(root.length + 1);
}

/** The SDK logs several lines for each resource, which only `--debug` would show. The program's own lines are kept. */
const withoutDebug = memoize((log: object): object =>
  Object.create(log, { debug: { value: (): Promise<void> => Promise.resolve() } }),
);

export const sdkInterceptor: Interceptor = {
  substitute(specifier, parent) {
    if (NEEDLESS.test(specifier)) {
      return {};
    }
    const tamed = tameProbe(specifier, parent);
    if (tamed) {
      return tamed;
    }
    const file = pathInSdk(parent.filename);
    if (file === undefined) {
      return undefined;
    }
    if (specifier === "@grpc/grpc-js") {
      return grpc;
    }
    if (specifier === "../log" && file.startsWith("runtime/")) {
      return withoutDebug(Module._load(specifier, parent) as object);
    }
    // Those parts subclass and call what they import while they load.
    const isEager = /^(automation|provider|vendor)\/|^typescript-shim/.test(file);
    return !isEager && LAZY.test(specifier) ? lazyModule(() => Module._load(specifier, parent)) : undefined;
  },

  replace(path) {
    return REPLACEMENTS[pathInSdk(path) ?? ""];
  },

  loaded(module) {
    if (module.filename?.endsWith("/google-protobuf/google-protobuf.js")) {
      encodeStringsNatively(module.exports as Exports);
    }
    const file = pathInSdk(module.filename) ?? "";
    SEAMS[file]?.(module.exports as Exports, (specifier) => module.require(specifier));
    if (file === "index.js") {
      const missing = Object.keys(REQUIRED_SEAMS).find((seam) => !Module._cache[`${module.path}/${seam}`]);
      if (missing) {
        throw missingSeam(`the file \`${missing}\``);
      }
    }
  },
};
