import type { InspectOptions } from "node:util";

import { builtin, internal, unsupported } from "#core";
import { nodeError, validateInteger } from "#internal/validate";

interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
}

interface Options {
  stdout: Output;
  stderr?: Output;
  colorMode?: boolean | "auto";
  inspectOptions?: InspectOptions;
  groupIndentation?: number;
}

type Methods = Record<string, (this: unknown, ...args: never[]) => unknown>;

function duration(milliseconds: number): string {
  if (milliseconds < 1000) {
    return `${Number(milliseconds.toFixed(3))}ms`;
  }
  if (milliseconds < 60_000) {
    return `${(milliseconds / 1000).toFixed(3)}s`;
  }
  const hours = Math.floor(milliseconds / 3_600_000);
  const clock = new Date(milliseconds).toISOString().slice(14, -1);
  return hours > 0 ? `${hours}:${clock} (h:mm:ss.mmm)` : `${clock.replace(/^0/, "")} (m:ss.mmm)`;
}

/** The methods of one console. They call each other through `self`, so that a program can replace `log`. */
function methodsOf(
  self: globalThis.Console & Record<"_stdout" | "_stderr", Output>,
  options: Partial<Options>,
): Methods {
  const { groupIndentation = 2, colorMode, inspectOptions } = options;
  const formatOptions = colorMode === true ? { colors: true, ...inspectOptions } : inspectOptions;
  const counts = new Map<string, number>();
  const starts = new Map<string, number>();
  let indent = "";

  function format(args: unknown[]): string {
    if (args.length === 1 && typeof args[0] === "string") {
      return args[0];
    }
    return formatOptions ? builtin("util").formatWithOptions(formatOptions, ...args) : builtin("util").format(...args);
  }

  function print(output: Output, text: string): void {
    output.write(`${indent}${indent ? text.replaceAll("\n", `\n${indent}`) : text}\n`);
  }

  function logTime(method: string, label: string, data: unknown[]): void {
    const start = starts.get(label);
    if (start === undefined) {
      builtin("process").emitWarning(`No such label '${label}' for console.${method}()`);
    } else {
      self.log("%s: %s", label, duration(performance.now() - start), ...data);
    }
  }

  function group(...data: unknown[]): void {
    if (data.length > 0) {
      self.log(...data);
    }
    indent += " ".repeat(groupIndentation);
  }

  const methods = {
    log: (...args: unknown[]) => print(self._stdout, format(args)),
    info: (...args: unknown[]) => print(self._stdout, format(args)),
    debug: (...args: unknown[]) => print(self._stdout, format(args)),
    warn: (...args: unknown[]) => print(self._stderr, format(args)),
    error: (...args: unknown[]) => print(self._stderr, format(args)),

    dir(value: unknown, given?: InspectOptions): void {
      print(self._stdout, builtin("util").inspect(value, { customInspect: false, ...formatOptions, ...given }));
    },

    time(label = "default"): void {
      if (starts.has(`${label}`)) {
        builtin("process").emitWarning(`Label '${label}' already exists for console.time()`);
      } else {
        starts.set(`${label}`, performance.now());
      }
    },

    timeEnd(label = "default"): void {
      logTime("timeEnd", `${label}`, []);
      starts.delete(`${label}`);
    },

    timeLog: (label = "default", ...data: unknown[]) => logTime("timeLog", `${label}`, data),

    trace(...args: unknown[]): void {
      const trace = { name: "Trace", message: format(args), stack: "" };
      Error.captureStackTrace(trace, methods.trace);
      self.error(trace.stack);
    },

    assert(condition: unknown, ...args: unknown[]): void {
      if (!condition) {
        self.warn(typeof args[0] === "string" ? `Assertion failed: ${args.shift()}` : "Assertion failed", ...args);
      }
    },

    // Node.js clears only a terminal, and a program's output is never one.
    clear(): void {},

    count(label = "default"): void {
      counts.set(`${label}`, (counts.get(`${label}`) ?? 0) + 1);
      self.log(`${label}: ${counts.get(`${label}`)}`);
    },

    countReset(label = "default"): void {
      if (!counts.delete(`${label}`)) {
        builtin("process").emitWarning(`Count for '${label}' does not exist`);
      }
    },

    group,

    groupEnd(): void {
      indent = indent.slice(groupIndentation);
    },

    table(data: unknown, columns?: string[]): void {
      const { drawTable } = internal<typeof import("#internal/table")>("table");
      self.log(typeof data === "object" && data !== null ? drawTable(data, columns, formatOptions) : data);
    },

    dirxml: (...args: unknown[]) => print(self._stdout, format(args)),
    groupCollapsed: group,
  };
  return methods;
}

function defineOutput(target: object, name: string, output: () => Output): void {
  const set = (value: Output): unknown => (output = () => value);
  Object.defineProperty(target, name, { get: () => output(), set, configurable: true });
}

function Console(this: object, first: Options | Output, second?: Output): object {
  const self = new.target ? this : Object.create(Console.prototype);
  const options: Options = !first || "write" in first ? { stdout: first, stderr: second } : first;
  const { stdout, stderr = stdout, groupIndentation = 2 } = options;
  for (const [name, output] of Object.entries({ stdout, stderr })) {
    if (typeof output?.write !== "function") {
      throw nodeError("ERR_CONSOLE_WRITABLE_STREAM", `Console expects a writable stream instance for ${name}`);
    }
    defineOutput(self, `_${name}`, () => output);
  }
  validateInteger(groupIndentation, "groupIndentation", 0, 1000);
  // A subclass's own methods stay, and reach these through `super`.
  const methods = methodsOf(self, options);
  instances.set(self, methods);
  for (const name of Object.keys(methods)) {
    self[name] = self[name].bind(self);
  }
  return self;
}

const instances = new WeakMap<object, Methods>();
const console = Object.create({});
defineOutput(console, "_stdout", () => builtin("process").stdout);
defineOutput(console, "_stderr", () => builtin("process").stderr);
Object.defineProperty(console, Symbol.toStringTag, { value: "console", configurable: true });
Object.assign(console, methodsOf(console, {}));

for (const name of Object.keys(console)) {
  Console.prototype[name] = function (this: object, ...args: never[]): unknown {
    return (instances.get(this) ?? console)[name](...args);
  };
}
Object.defineProperty(Console, Symbol.hasInstance, {
  value: (value: object) => value === console || instances.has(value),
});

// `profile`, `profileEnd`, `timeStamp` and `createTask` are for a debugger, and do nothing without one.
export default Object.assign(console, {
  Console,
  profile(): void {},
  profileEnd(): void {},
  timeStamp(): void {},
  context(): never {
    throw unsupported("`console.context`");
  },
  createTask: () => ({ run: (task: () => unknown) => task() }),
});
