// The functions that wrap other functions. Packages call them while they load.

import { builtin } from "#core";
import { invalidType, nodeError, validateFunction, validateString, type AnyFunction } from "#internal/validate";

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");

type Promisifiable = AnyFunction & { [PROMISIFIED]?: unknown };

export function promisify(original: Promisifiable): AnyFunction {
  validateFunction(original, "original");
  const custom = original[PROMISIFIED];
  if (custom) {
    validateFunction(custom, "util.promisify.custom");
    return Object.defineProperty(custom, PROMISIFIED, { value: custom, configurable: true });
  }
  function promisified(this: unknown, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (error: unknown, result: unknown) => {
        if (error) {
          reject(error);
        } else {
          resolve(result);
        }
      });
    });
  }
  Object.setPrototypeOf(promisified, Object.getPrototypeOf(original));
  Object.defineProperty(promisified, PROMISIFIED, { value: promisified, configurable: true });
  return Object.defineProperties(promisified, Object.getOwnPropertyDescriptors(original));
}

promisify.custom = PROMISIFIED;

export function callbackify(original: AnyFunction): AnyFunction {
  validateFunction(original, "original");
  function callbackified(this: unknown, ...args: unknown[]): void {
    const last = args.pop();
    validateFunction(last, "last argument");
    const callback = last.bind(this);
    const falsy = (reason: unknown): Error =>
      Object.assign(nodeError("ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value", Error), { reason });
    (original.apply(this, args) as Promise<unknown>).then(
      (result) => builtin("process").nextTick(callback, null, result),
      (reason) => builtin("process").nextTick(callback, reason || falsy(reason)),
    );
  }
  return Object.defineProperties(callbackified, {
    ...Object.getOwnPropertyDescriptors(original),
    length: { value: original.length + 1, configurable: true },
    name: { value: `${original.name}Callbackified`, configurable: true },
  });
}

const warnedCodes = new Set<string>();

export function deprecate(original: AnyFunction, message: string, code?: string): AnyFunction {
  if (code !== undefined) {
    validateString(code, "code");
  }
  let hasWarned = false;
  function deprecated(this: unknown, ...args: unknown[]): unknown {
    const process = builtin("process");
    if (!hasWarned && !Reflect.get(process, "noDeprecation") && !warnedCodes.has(code as string)) {
      hasWarned = true;
      if (code !== undefined) {
        warnedCodes.add(code);
      }
      process.emitWarning(message, "DeprecationWarning", code);
    }
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  Object.setPrototypeOf(deprecated, original);
  if (original.prototype) {
    deprecated.prototype = original.prototype;
  }
  return Object.defineProperty(deprecated, "length", { value: original.length });
}

export function inherits(child: AnyFunction, parent: AnyFunction): void {
  if (child === undefined || child === null) {
    throw invalidType("ctor", "of type function", child);
  }
  if (parent === undefined || parent === null) {
    throw invalidType("superCtor", "of type function", parent);
  }
  if (parent.prototype === undefined) {
    throw invalidType("superCtor.prototype", "of type object", parent.prototype);
  }
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

export function debuglog(section: string, onFirstUse?: (log: AnyFunction) => void): AnyFunction {
  const process = builtin("process");
  const name = section.toUpperCase();
  let enabled: boolean | undefined;
  function isEnabled(): boolean {
    const matches = (pattern: string): boolean =>
      new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`, "i").test(name);
    return (enabled ??= (process.env.NODE_DEBUG ?? "").split(",").filter(Boolean).some(matches));
  }
  function log(...args: unknown[]): void {
    const callback = onFirstUse;
    onFirstUse = undefined;
    if (typeof callback === "function") {
      callback(log);
    }
    if (isEnabled()) {
      process.stderr.write(`${name} ${process.pid}: ${builtin("util").format(...args)}\n`);
    }
  }
  return Object.defineProperty(log, "enabled", { get: isEnabled, enumerable: true, configurable: true });
}
