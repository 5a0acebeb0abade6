// The calls to `layer/compiler.ts`, and the choice of the TypeScript that it uses.

import { code } from "../core/code";
import { withHelp } from "../core/errors";
import { deployment } from "../core/host";
import { nativeGroup } from "../core/natives";
import type * as Compiler from "../compiler";
import { digestOf, fileAt } from "./files";
import { packageOf, SDK } from "./packages";
import { directoryOf } from "./paths";
import { tryResolve } from "./resolve";

/** What the SDK compiles with if the project has no TypeScript of its own. */
const SDK_COMPILER = "vendor/typescript@3.8.3/typescript.js";

/** The first version that is a native program, and has no JavaScript interface. */
const FIRST_NATIVE_VERSION = 7;

interface Chosen {
  path: string;
  /** The script with which Pulumi starts a program under Node.js. */
  launcher: string;
  /** Differs whenever the compiler's output may. */
  version: string;
}

let chosen: Chosen | undefined;

export function compilerVersion(): string {
  chosen ??= choose();
  return chosen.version;
}

export function callCompiler<Name extends keyof Compiler.Calls>(
  name: Name,
  request: Parameters<Compiler.Calls[Name]>[1],
): ReturnType<Compiler.Calls[Name]> {
  chosen ??= choose();
  const natives = nativeGroup<{ call(json: string): string }>("compiler");
  return JSON.parse(natives.call(JSON.stringify({ ...chosen, name, request })));
}

function choose(): Chosen {
  const sdkFile = tryResolve(SDK, deployment.programDirectory, "require");
  const sdk = sdkFile && packageOf(directoryOf(sdkFile))?.directory;
  const own = [sdk, deployment.programDirectory].map(
    (from) => from && tryResolve("typescript/package.json", from, "require"),
  );
  const manifest = own.find(Boolean);
  const help = "add `typescript` 5 or 6 to the project's dependencies, and run `pulumi install`";
  const version = manifest && packageOf(directoryOf(manifest))?.manifest.version;
  if (version && parseInt(version) >= FIRST_NATIVE_VERSION) {
    throw withHelp(new Error(`TypeScript ${version} is a native program, which cannot run in the sandbox`), help);
  }
  const path = manifest ? tryResolve("./", directoryOf(manifest), "require") : fileAt(`${sdk}/${SDK_COMPILER}`);
  if (path === undefined) {
    throw withHelp(new Error("the project has no TypeScript compiler"), help);
  }
  const launcher = `${sdk}/cmd/run/run.js`;
  const digests = [manifest && digestOf(manifest), code.digest(launcher), code.digest("/.wardian/lib/compiler.js")];
  return { path, launcher, version: [path, ...digests].join(" ") };
}
