import { inspect, isDeepStrictEqual } from "node:util";

import { internal } from "#core";
import { refusal } from "#internal/placeholders";
import { invalidType, missingArguments } from "#internal/validate";
import { AssertionError } from "./assert/error";
import { failWith, thrownAssertions, type Message } from "./assert/thrown";

type Test = (actual: unknown, expected: unknown) => boolean;

function check(args: unknown[]): void {
  if (!args[0]) {
    const generated = args.length === 0 ? "No value argument passed to `assert.ok()`" : undefined;
    failWith(args[1] as Message, generated, { actual: args[0], expected: true, operator: "==" });
  }
}

function ok(...args: unknown[]): void {
  check(args);
}

function strict(...args: unknown[]): void {
  check(args);
}

function comparison(operator: string, test: Test, wanted: boolean): (...args: unknown[]) => void {
  return (...args) => {
    if (args.length < 2) {
      throw missingArguments("actual", "expected");
    }
    const [actual, expected, message] = args;
    if (test(actual, expected) !== wanted) {
      failWith(message as Message, undefined, { actual, expected, operator });
    }
  };
}

function matching(operator: string, wanted: boolean): (text: unknown, pattern: unknown, message?: Message) => void {
  return (actual, expected, message) => {
    if (!(expected instanceof RegExp)) {
      throw invalidType("regexp", "an instance of RegExp", expected);
    }
    const details = { actual, expected, operator };
    if (typeof actual !== "string") {
      failWith(
        message,
        `The "string" argument must be of type string. Received type ${typeof actual} (${inspect(actual)})`,
        details,
      );
    }
    if ((expected.exec(actual) !== null) !== wanted) {
      const verdict = wanted ? "did not match" : "was expected to not match";
      failWith(
        message,
        `The input ${verdict} the regular expression ${inspect(expected)}. Input:\n\n${inspect(actual)}\n`,
        details,
      );
    }
  };
}

function fail(...args: unknown[]): never {
  if (args.length > 1) {
    const [actual, expected, message, operator = args.length === 2 ? "!=" : "fail"] = args;
    failWith(message as Message, undefined, { actual, expected, operator });
  }
  failWith(args[0] as Message, "Failed", { operator: "fail" });
}

function ifError(error: Error | null | undefined): void {
  if (error !== null && error !== undefined) {
    const text = typeof error.message === "string" ? error.message || error.constructor.name : inspect(error);
    throw new AssertionError({
      actual: error,
      expected: null,
      operator: "ifError",
      message: `ifError got unwanted exception: ${text}`,
    });
  }
}

const isLooselyEqual: Test = (actual, expected) => actual == expected || Object.is(actual, expected);
const isDeepEqual: Test = (actual, expected) =>
  internal<typeof import("#internal/deep-equal")>("deep-equal").isDeepEqual(actual, expected);

const assertions = {
  AssertionError,
  CallTracker: refusal("assert.CallTracker"),
  ok,
  fail,
  equal: comparison("==", isLooselyEqual, true),
  notEqual: comparison("!=", isLooselyEqual, false),
  deepEqual: comparison("deepEqual", isDeepEqual, true),
  notDeepEqual: comparison("notDeepEqual", isDeepEqual, false),
  deepStrictEqual: comparison("deepStrictEqual", isDeepStrictEqual, true),
  notDeepStrictEqual: comparison("notDeepStrictEqual", isDeepStrictEqual, false),
  strictEqual: comparison("strictEqual", Object.is, true),
  notStrictEqual: comparison("notStrictEqual", Object.is, false),
  partialDeepStrictEqual: refusal("assert.partialDeepStrictEqual"),
  match: matching("match", true),
  doesNotMatch: matching("doesNotMatch", false),
  ...thrownAssertions,
  ifError,
  strict,
  Assert: refusal("assert.Assert"),
};

Object.assign(strict, assertions, {
  equal: assertions.strictEqual,
  notEqual: assertions.notStrictEqual,
  deepEqual: assertions.deepStrictEqual,
  notDeepEqual: assertions.notDeepStrictEqual,
});

export default Object.assign(ok, assertions);
