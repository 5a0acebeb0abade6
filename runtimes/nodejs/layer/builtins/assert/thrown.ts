// The assertions about what a function throws or a promise rejects with.

import { inspect, isDeepStrictEqual, types } from "node:util";

import { describe, invalidType, invalidValue, nodeError, validateFunction, type AnyFunction } from "#internal/validate";
import { AssertionError, messageOf } from "./error";

type Fields = Record<string, unknown>;
type Outcome = { error: unknown } | undefined;
export type Message = string | Error | undefined;

/** What `deepStrictEqual` would show of the properties that were compared. */
class Comparison {}

export function failWith(message: Message, generated: string | undefined, details: object): never {
  if (message instanceof Error) {
    throw message;
  }
  const error = new AssertionError({ ...details, message: message || generated });
  error.generatedMessage = !message;
  throw error;
}

const matches = (pattern: unknown, value: unknown): boolean =>
  typeof value === "string" && types.isRegExp(pattern) && pattern.exec(value) !== null;

function propertyMismatch(actual: Fields, expected: Fields): string | undefined {
  if (typeof actual !== "object" || actual === null) {
    return messageOf({ actual, expected, operator: "deepStrictEqual" });
  }
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
  if (keys.length === 0) {
    throw invalidValue("error", expected, "may not be an empty object");
  }
  const isAsExpected = (key: string): boolean =>
    matches(expected[key], actual[key]) || (key in actual && isDeepStrictEqual(actual[key], expected[key]));
  if (keys.every(isAsExpected)) {
    return undefined;
  }
  const [left, right] = [actual, expected].map((source) => {
    const fields = keys
      .filter((key) => key in source)
      .map((key) => [key, matches(source[key], actual[key]) ? actual[key] : source[key]]);
    return Object.assign(new Comparison(), Object.fromEntries(fields));
  });
  return messageOf({ actual: left, expected: right, operator: "deepStrictEqual" });
}

const isErrorClass = (value: object): boolean => Object.prototype.isPrototypeOf.call(Error, value);

/** Why an error is not the expected one, or `undefined` if it is. */
function mismatch(actual: unknown, expected: unknown): string | undefined {
  if (types.isRegExp(expected)) {
    const text = String(actual);
    return matches(expected, text)
      ? undefined
      : `The input did not match the regular expression ${inspect(expected)}. Input:\n\n${inspect(text)}\n`;
  }
  if (typeof expected !== "function") {
    return propertyMismatch(actual as Fields, expected as Fields);
  }
  if (expected.prototype !== undefined && actual instanceof expected) {
    return undefined;
  }
  if (isErrorClass(expected)) {
    const start = `The error is expected to be an instance of "${expected.name}". Received`;
    if (!(actual instanceof Error)) {
      return `${start} "${inspect(actual, { depth: -1 })}"`;
    }
    return `${start} "${actual.constructor.name}"${actual.message && `\n\nError message:\n\n${actual.message}`}`;
  }
  const result = expected.call({}, actual);
  if (result === true) {
    return undefined;
  }
  const name = expected.name && `"${expected.name}" `;
  const caught = actual instanceof Error ? `\n\nCaught error:\n\n${actual}` : "";
  return `The ${name}validation function is expected to return "true". Received ${inspect(result)}${caught}`;
}

function expectError(operator: string, outcome: Outcome, [first, second]: unknown[]): void {
  const expected = typeof first === "string" ? undefined : first;
  const message = (typeof first === "string" ? first : second) as Message;
  const hasTwoMessages = typeof first === "string" && second !== undefined;
  const isPrimitive = expected !== undefined && expected !== null && Object(expected) !== expected;
  if (hasTwoMessages || isPrimitive) {
    throw invalidType("error", "of type function or an instance of Error, RegExp, or Object", first);
  }
  if (typeof first === "string" && outcome && ((outcome.error as Error)?.message ?? outcome.error) === first) {
    const what = typeof outcome.error === "object" ? "error message" : "error";
    throw nodeError(
      "ERR_AMBIGUOUS_ARGUMENT",
      `The "error/message" argument is ambiguous. The ${what} "${first}" is identical to the message.`,
    );
  }
  if (!outcome) {
    const name = (expected as Error | undefined)?.name;
    const missing = `Missing expected ${operator === "throws" ? "exception" : "rejection"}${name ? ` (${name})` : ""}`;
    throw new AssertionError({ expected, operator, message: message ? `${missing}: ${message}` : `${missing}.` });
  }
  const reason = expected ? mismatch(outcome.error, expected) : undefined;
  if (reason !== undefined) {
    failWith(message, reason, { actual: outcome.error, expected, operator });
  }
}

function expectNoError(operator: string, outcome: Outcome, [first, second]: unknown[]): void {
  if (!outcome) {
    return;
  }
  const expected = typeof first === "string" ? undefined : first;
  const message = typeof first === "string" ? first : second;
  if (expected && typeof expected !== "function" && !types.isRegExp(expected)) {
    throw invalidType("expected", "of type function or an instance of RegExp", expected);
  }
  const actual = outcome.error;
  if (expected && mismatch(actual, expected) !== undefined) {
    throw actual;
  }
  const unwanted = `Got unwanted ${operator === "doesNotThrow" ? "exception" : "rejection"}${message ? `: ${message}` : "."}`;
  throw new AssertionError({
    actual,
    expected,
    operator,
    message: `${unwanted}\nActual message: "${(actual as Error)?.message}"`,
  });
}

function outcomeOf(code: AnyFunction): Outcome {
  validateFunction(code, "fn");
  try {
    code();
    return undefined;
  } catch (error) {
    return { error };
  }
}

async function eventualOutcomeOf(code: unknown): Promise<Outcome> {
  const promise = typeof code === "function" ? code() : code;
  if (typeof promise?.then !== "function" || typeof promise.catch !== "function") {
    if (typeof code !== "function") {
      throw invalidType("promiseFn", "of type function or an instance of Promise", code);
    }
    throw nodeError(
      "ERR_INVALID_RETURN_VALUE",
      `Expected instance of Promise to be returned from the "promiseFn" function but got ${describe(promise)}.`,
    );
  }
  try {
    await promise;
    return undefined;
  } catch (error) {
    return { error };
  }
}

export const thrownAssertions = {
  throws: (code: AnyFunction, ...args: unknown[]) => expectError("throws", outcomeOf(code), args),
  rejects: async (code: unknown, ...args: unknown[]) => expectError("rejects", await eventualOutcomeOf(code), args),
  doesNotThrow: (code: AnyFunction, ...args: unknown[]) => expectNoError("doesNotThrow", outcomeOf(code), args),
  doesNotReject: async (code: unknown, ...args: unknown[]) =>
    expectNoError("doesNotReject", await eventualOutcomeOf(code), args),
};
