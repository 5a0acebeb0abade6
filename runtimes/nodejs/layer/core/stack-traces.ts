// V8's stack traces, made from QuickJS's. A trace is formatted when it is first read, since few ever are.

import type { Position } from "./engine";
import { originalPosition } from "./scripts";

export interface Frame {
  functionName: string | undefined;
  position: Position;
}

/** QuickJS records more frames than a trace shows, so that a report finds the user's line below a deep library. */
const FRAMES_RECORDED = 32;
const FRAMES_SHOWN = 10;

const FRAME = /^ {4}at (?:(.*?) \((.*):(\d+):(\d+)\)|(.*):(\d+):(\d+))$/gm;

const nativeCapture = Error.captureStackTrace;
const nativeStack = Object.getOwnPropertyDescriptor(Error.prototype, "stack")?.get as (this: object) => unknown;

/** The traces that `Error.captureStackTrace` has taken. */
const captured = new WeakMap<object, string>();

/** The frames that were on the stack when an error was made, innermost first. */
export function framesOf(error: object): Frame[] {
  const trace = captured.get(error) ?? nativeStack.call(error);
  if (typeof trace !== "string") {
    return [];
  }
  return Array.from(trace.matchAll(FRAME), ([, name, ...parts]) => {
    // A syntax error's own position has no function.
    const [script, line, column] = name === undefined ? parts.slice(3) : parts;
    return {
      functionName: name === "<anonymous>" ? undefined : name,
      position: [script as string, Number(line), Number(column)],
    };
  });
}

/** What `Error.prepareStackTrace` is given for each frame. */
class CallSite {
  readonly #frame: Frame;

  constructor(frame: Frame) {
    this.#frame = frame;
  }

  getFileName(): string {
    return this.#frame.position[0];
  }

  getScriptNameOrSourceURL(): string {
    return this.getFileName();
  }

  getLineNumber(): number {
    return originalPosition(this.#frame.position)[1];
  }

  getColumnNumber(): number {
    return originalPosition(this.#frame.position)[2];
  }

  getFunctionName(): string | null {
    return this.#frame.functionName ?? null;
  }

  isEval(): boolean {
    return this.getFileName().startsWith("<");
  }

  toString(): string {
    const place = originalPosition(this.#frame.position).join(":");
    return this.#frame.functionName ? `${this.#frame.functionName} (${place})` : place;
  }
}

/** The answers for what QuickJS does not record. `source-map-support` looks for the methods on the prototype. */
const UNRECORDED = {
  getEvalOrigin: undefined,
  getFunction: undefined,
  getMethodName: null,
  getThis: undefined,
  getTypeName: null,
  isAsync: false,
  isConstructor: false,
  isNative: false,
  isPromiseAll: false,
  isToplevel: true,
};
for (const [name, answer] of Object.entries(UNRECORDED)) {
  Object.defineProperty(CallSite.prototype, name, { value: () => answer });
}

function formatStack(error: object): unknown {
  const frames = framesOf(error).slice(0, Error.stackTraceLimit);
  const sites = frames.map((frame) => new CallSite(frame));
  if (typeof Error.prepareStackTrace === "function") {
    return Error.prepareStackTrace(error as Error, sites as unknown as NodeJS.CallSite[]);
  }
  return [Error.prototype.toString.call(error), ...sites].join("\n    at ");
}

const lazyStack: PropertyDescriptor = {
  configurable: true,
  get(this: object): unknown {
    // A prototype, or an object that only inherits from an error, has no trace.
    if (!captured.has(this) && nativeStack.call(this) === undefined) {
      return undefined;
    }
    const stack = formatStack(this);
    lazyStack.set?.call(this, stack);
    return stack;
  },
  set(this: object, value: unknown): void {
    Reflect.defineProperty(this, "stack", { value, writable: true, configurable: true });
  },
};

function captureStackTrace(target: object, above?: Parameters<typeof nativeCapture>[1]): void {
  const holder = { stack: "" };
  nativeCapture(holder, above ?? captureStackTrace);
  captured.set(target, holder.stack);
  Object.defineProperty(target, "stack", lazyStack);
}

export function installStackTraces(): void {
  Error.stackTraceLimit = FRAMES_RECORDED;
  Object.defineProperties(Error, {
    stackTraceLimit: { value: FRAMES_SHOWN, writable: true, enumerable: true, configurable: true },
    prepareStackTrace: { value: undefined, writable: true, configurable: true },
    captureStackTrace: { value: captureStackTrace, writable: true, configurable: true },
  });
  Object.defineProperty(Error.prototype, "stack", lazyStack);
}
