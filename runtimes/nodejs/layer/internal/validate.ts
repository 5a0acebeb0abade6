// Checks of arguments, which throw the errors that Node.js throws.

import { builtin } from "#core";

export type NodeError = Error & { code: string };

export type AnyFunction = (...args: unknown[]) => unknown;

function toString(this: NodeError): string {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/** An error whose code is also part of its text as a string. */
export function nodeError(code: string, message: string, Kind: new (message: string) => Error = TypeError): NodeError {
  const error = Object.assign(new Kind(message), { code });
  return Object.defineProperty(error, "toString", { value: toString, writable: true, configurable: true });
}

const inspect = (value: unknown, options?: object): string => builtin("util").inspect(value, options);

/** How an error names the value that it refuses, such as `type number (1)`. */
export function describe(value: unknown): string {
  if (value === null || value === undefined) {
    return String(value);
  }
  if (typeof value === "function") {
    return `function ${value.name}`;
  }
  if (typeof value === "object") {
    return value.constructor && "name" in value.constructor
      ? `an instance of ${value.constructor.name}`
      : inspect(value, { depth: -1 });
  }
  if (typeof value === "string") {
    // Node cuts a long string short, but the host can mask a secret only if it is whole.
    return `type string (${value.includes("'") ? JSON.stringify(value) : `'${value}'`})`;
  }
  return `type ${typeof value} (${inspect(value)})`;
}

const kindOf = (name: string): string => (name.includes(".") ? "property" : "argument");

/** `expected` follows "must be", as in "of type string" or "an instance of Buffer or Uint8Array". */
export function invalidType(name: string, expected: string, value: unknown): NodeError {
  const subject = name.endsWith(" argument") ? name : `"${name}" ${kindOf(name)}`;
  return nodeError("ERR_INVALID_ARG_TYPE", `The ${subject} must be ${expected}. Received ${describe(value)}`);
}

export function invalidValue(name: string, value: unknown, reason = "is invalid"): NodeError {
  const received = inspect(value, { maxStringLength: null });
  return nodeError("ERR_INVALID_ARG_VALUE", `The ${kindOf(name)} '${name}' ${reason}. Received ${received}`);
}

export function outOfRange(name: string, range: string, value: unknown): NodeError {
  const isWhole = typeof value === "bigint" || Number.isInteger(value);
  const isLarge = isWhole && Math.abs(Number(value)) > 2 ** 32;
  const received = isLarge ? inspect(value, { numericSeparator: true }) : inspect(value);
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${received}`;
  return nodeError("ERR_OUT_OF_RANGE", message, RangeError);
}

export function missingArguments(...names: string[]): NodeError {
  const list = names.map((name) => `"${name}"`).join(" and ");
  return nodeError("ERR_MISSING_ARGS", `The ${list} argument${names.length > 1 ? "s" : ""} must be specified`);
}

export const illegalConstructor = (): NodeError => nodeError("ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");

export function validateString(value: unknown, name: string): asserts value is string {
  if (typeof value !== "string") {
    throw invalidType(name, "of type string", value);
  }
}

export function validateBoolean(value: unknown, name: string): asserts value is boolean {
  if (typeof value !== "boolean") {
    throw invalidType(name, "of type boolean", value);
  }
}

export function validateFunction(value: unknown, name: string): asserts value is AnyFunction {
  if (typeof value !== "function") {
    throw invalidType(name, "of type function", value);
  }
}

export function validateObject(value: unknown, name: string): asserts value is object {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw invalidType(name, "of type object", value);
  }
}

export function validateNumber(value: unknown, name: string, min?: number, max?: number): asserts value is number {
  if (typeof value !== "number") {
    throw invalidType(name, "of type number", value);
  }
  if (min !== undefined && !(value >= min && value <= (max ?? Infinity))) {
    throw outOfRange(name, max === undefined ? `>= ${min}` : `>= ${min} && <= ${max}`, value);
  }
}

export function validateInteger(
  value: unknown,
  name: string,
  min = Number.MIN_SAFE_INTEGER,
  max = Number.MAX_SAFE_INTEGER,
): asserts value is number {
  validateNumber(value, name);
  if (!Number.isInteger(value)) {
    throw outOfRange(name, "an integer", value);
  }
  validateNumber(value, name, min, max);
}

export function validateSignal(value: unknown, name: string): asserts value is AbortSignal | undefined {
  if (value !== undefined && (typeof value !== "object" || value === null || !("aborted" in value))) {
    throw invalidType(name, "an instance of AbortSignal", value);
  }
}

/** What Node's own functions reject with when their signal is aborted. */
export class AbortError extends Error {
  code = "ABORT_ERR";
  override name = "AbortError";

  constructor(signal?: AbortSignal) {
    super("The operation was aborted", { cause: signal?.reason });
  }
}
