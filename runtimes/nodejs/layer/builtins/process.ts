import EventEmitter from "node:events";

import {
  builtin,
  codedError,
  deployment,
  environment,
  host,
  isBuiltin,
  markPosition,
  nextTick as queueTick,
  unsupported,
} from "#core";
import { refusals } from "#internal/placeholders";
import { validateFunction } from "#internal/validate";

import { emptyInput, OutputStream } from "./process/streams";

/** The release that the layer is tested against. */
const NODE_VERSION = "24.16.0";

/** The usual mask, with which the host makes files. */
const UMASK = 0o22;

const NANOSECONDS = 1_000_000_000;

/** These describe or change a process of the operating system, which the program is not. */
const MISSING = `
  abort availableMemory binding constrainedMemory cpuUsage execve getActiveResourcesInfo getegid geteuid getgid
  getgroups getuid initgroups kill memoryUsage resourceUsage setegid seteuid setgid setgroups setuid threadCpuUsage
`;

let directory = deployment.programDirectory;
let input: NodeJS.ReadableStream | undefined;

/** Refuses a stricter mask, which would leave files more open than the program means them to be. */
function umask(mask?: number | string): number {
  const wanted = typeof mask === "string" ? parseInt(mask, 8) : (mask ?? UMASK);
  if (wanted & ~UMASK) {
    throw unsupported(`the umask 0o${wanted.toString(8)}`, "give each file its `mode`, or use `fs.chmod`");
  }
  return UMASK;
}

function chdir(path: string): void {
  const fs = builtin("fs") as unknown as typeof import("node:fs");
  const target = fs.realpathSync(path);
  if (!fs.statSync(target).isDirectory()) {
    throw codedError("ENOTDIR", `ENOTDIR: not a directory, chdir '${directory}' -> '${path}'`);
  }
  directory = target;
}

function exit(status?: number | string): never {
  markPosition();
  return host.exit(Number(status ?? process.exitCode ?? 0));
}

function nextTick(callback: (...args: unknown[]) => void, ...args: unknown[]): void {
  validateFunction(callback, "callback");
  queueTick(() => callback(...args));
}

function hrtime([seconds, nanoseconds]: [number, number] = [0, 0]): [number, number] {
  const elapsed = Number(hrtime.bigint()) - seconds * NANOSECONDS - nanoseconds;
  return [Math.floor(elapsed / NANOSECONDS), elapsed % NANOSECONDS];
}
hrtime.bigint = (): bigint => BigInt(Math.round(performance.now() * 1e6));

function emitWarning(
  warning: string | Error,
  details?: string | { type?: string; code?: string },
  code?: string,
): void {
  const options = typeof details === "object" ? details : { type: details, code };
  const error =
    typeof warning === "string" ? Object.assign(new Error(warning), { name: options.type ?? "Warning" }) : warning;
  if (typeof warning === "string" && typeof options.code === "string") {
    Object.assign(error, { code: options.code });
  }
  queueTick(() => {
    process.emit("warning", error);
    host.write(2, `(node:${process.pid}) ${"code" in error ? `[${error.code}] ` : ""}${error}\n`);
  });
}

function loadEnvFile(path = ".env"): void {
  const fs = builtin("fs") as unknown as typeof import("node:fs");
  for (const [name, value] of Object.entries(builtin("util").parseEnv(fs.readFileSync(path, "utf8")))) {
    if (!(name in environment)) {
      environment[name] = value;
    }
  }
}

function dlopen(): never {
  throw unsupported("a native addon");
}

const process = Object.assign(new EventEmitter(), refusals("process", MISSING) as object, {
  title: "node",
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION },
  release: { name: "node" },
  features: { inspector: false, require_module: true, typescript: false },
  config: { variables: {} },
  arch: host.setting("arch") ?? "x64",
  platform: host.setting("platform") ?? "linux",
  pid: 1,
  ppid: 0,
  argv: ["node", "pulumi"],
  argv0: "node",
  execArgv: [],
  execPath: "node",
  exitCode: undefined as number | string | undefined,
  env: environment,
  stdout: new OutputStream(1),
  stderr: new OutputStream(2),
  cwd: (): string => directory,
  chdir,
  dlopen,
  exit,
  nextTick,
  hrtime,
  uptime: (): number => performance.now() / 1000,
  umask,
  emitWarning,
  loadEnvFile,
  getBuiltinModule: (name: string): unknown => (isBuiltin(name) ? builtin(name.replace(/^node:/, "")) : undefined),
  setSourceMapsEnabled: (): void => undefined,
});

Object.defineProperties(process, {
  stdin: { enumerable: true, configurable: true, get: () => (input ??= emptyInput()) },
  [Symbol.toStringTag]: { value: "process", writable: true, configurable: true },
});

// The SDK's function serializer would otherwise name the module `events` as the class of `process`.
Object.setPrototypeOf(process, Object.create(EventEmitter.prototype));

// Pulumi's launcher allows this many, since each copy of the SDK adds some.
process.setMaxListeners(30);

export default process;
