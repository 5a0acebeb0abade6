// `AssertionError`, and the messages that it makes of two values.

import { inspect } from "node:util";

import { validateObject } from "#internal/validate";

export interface Details {
  message?: unknown;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
  stackStartFn?: (...args: never[]) => unknown;
}

/** Lines that are the same on both sides are left out beyond this many in a row. */
const CONTEXT_LINES = 5;

const isObject = (value: unknown): boolean => typeof value === "object" && value !== null;

function show(value: unknown): string {
  return inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: Infinity,
    sorted: true,
    getters: true,
  });
}

/** The lines of both texts, each marked as common, as only the actual value's, or as only the expected one's. */
function markedLines(actual: string[], expected: string[], ignoresCommas: boolean): string[] {
  const bare = (line = ""): string => (ignoresCommas ? line.replace(/,$/, "") : line);
  const isCommon = (row: number, column: number): boolean =>
    row < actual.length && column < expected.length && bare(actual[row]) === bare(expected[column]);
  // The length of the longest common subsequence of what follows each pair of lines.
  const lengths = Array.from({ length: actual.length + 1 }, () => new Uint32Array(expected.length + 1));
  const lengthAt = (row: number, column: number): number => lengths[row]?.[column] ?? -1;
  for (let row = actual.length - 1; row >= 0; row--) {
    for (let column = expected.length - 1; column >= 0; column--) {
      const longest = isCommon(row, column)
        ? lengthAt(row + 1, column + 1) + 1
        : Math.max(lengthAt(row + 1, column), lengthAt(row, column + 1));
      (lengths[row] as Uint32Array)[column] = longest;
    }
  }
  const lines: string[] = [];
  for (let row = 0, column = 0; row < actual.length || column < expected.length;) {
    if (isCommon(row, column)) {
      lines.push(`  ${actual[row]?.endsWith(",") ? actual[row] : expected[column]}`);
      row++;
      column++;
    } else if (lengthAt(row + 1, column) >= lengthAt(row, column + 1)) {
      lines.push(`+ ${actual[row++]}`);
    } else {
      lines.push(`- ${expected[column++]}`);
    }
  }
  return lines;
}

function lineDifference(actual: string[], expected: string[], ignoresCommas: boolean): string {
  const kept: string[] = [];
  let common: string[] = [];
  let hasSkipped = false;
  for (const line of markedLines(actual, expected, ignoresCommas)) {
    if (line[0] === " ") {
      common.push(line);
      continue;
    }
    if (common.length > CONTEXT_LINES + 2) {
      common.splice(CONTEXT_LINES, common.length - CONTEXT_LINES - 1, "...");
      hasSkipped = true;
    }
    kept.push(...common, line);
    common = [];
  }
  kept.push(...common.slice(0, CONTEXT_LINES));
  return `+ actual - expected${hasSkipped ? "\n... Skipped lines" : ""}\n\n${kept.join("\n")}`;
}

function difference(actual: unknown, expected: unknown): string {
  const left = show(actual);
  const right = show(expected);
  if (left.includes("\n") || right.includes("\n") || (isObject(actual) && isObject(expected))) {
    return lineDifference(left.split("\n"), right.split("\n"), isObject(actual));
  }
  const quotes = [actual, expected].filter((value) => typeof value === "string").length * 2;
  if (left.length + right.length - quotes <= 12 && (actual !== 0 || expected !== 0)) {
    return `\n${left} !== ${right}`;
  }
  const place = left.split("").findIndex((unit, index) => unit !== right[index]);
  const hasPointer = quotes === 4 && left.length + right.length <= 80 && place >= 3;
  return `+ actual - expected\n\n+ ${left}\n- ${right}${hasPointer ? `\n${" ".repeat(place + 2)}^` : ""}`;
}

function unequalMessage({ actual, expected, operator, message }: Details): string {
  const areReferences =
    [actual, expected].every(isObject) || [actual, expected].every((value) => typeof value === "function");
  if (show(actual) === show(expected) && isObject(actual) && isObject(expected)) {
    return `${message || "Values have same structure but are not reference-equal:"}\n\n${show(actual)}\n`;
  }
  let heading = `Expected values to be strictly ${operator === "strictEqual" ? "equal" : "deep-equal"}:`;
  if (operator === "strictEqual" && areReferences) {
    heading = 'Expected "actual" to be reference-equal to "expected":';
  }
  return `${message || heading}\n${difference(actual, expected)}\n`;
}

function equalMessage({ actual, operator }: Details): string {
  let heading = 'Expected "actual" not to be strictly deep-equal to:';
  if (operator === "notStrictEqual") {
    heading =
      Object(actual) === actual
        ? 'Expected "actual" not to be reference-equal to "expected":'
        : 'Expected "actual" to be strictly unequal to:';
  }
  const lines = show(actual).split("\n");
  if (lines.length > 50) {
    lines.splice(46, Infinity, "...");
  }
  const text = lines.join("\n");
  return lines.length > 1 ? `${heading}\n\n${text}\n` : `${heading}${text.length > 5 ? "\n\n" : " "}${text}`;
}

function looseMessage({ actual, expected, operator }: Details): string {
  const shorten = (text: string): string => (text.length > 512 ? `${text.slice(0, 509)}...` : text);
  const left = shorten(show(actual));
  const right = shorten(show(expected));
  if (operator === "deepEqual") {
    return `Expected values to be loosely deep-equal:\n\n${left}\n\nshould loosely deep-equal\n\n${right}`;
  }
  if (operator !== "notDeepEqual") {
    return `${left} ${operator} ${right}`;
  }
  if (left === right) {
    return `Expected "actual" not to be loosely deep-equal to:\n\n${left}`;
  }
  return `Expected values not to be loosely deep-equal:\n\n${left}\n\nshould not loosely deep-equal\n\n${right}`;
}

export function messageOf(details: Details): string {
  const { operator, message } = details;
  if (operator === "strictEqual" || operator === "deepStrictEqual") {
    return unequalMessage(details);
  }
  if (message !== undefined && message !== null) {
    return String(message);
  }
  return operator === "notStrictEqual" || operator === "notDeepStrictEqual"
    ? equalMessage(details)
    : looseMessage(details);
}

export class AssertionError extends Error {
  declare generatedMessage: boolean;
  declare code: string;

  constructor(details: Details) {
    validateObject(details, "options");
    super(messageOf(details));
    const { message, actual, expected, operator, stackStartFn } = details;
    Object.defineProperty(this, "name", {
      value: "AssertionError [ERR_ASSERTION]",
      writable: true,
      configurable: true,
    });
    Object.assign(this, {
      generatedMessage: !message,
      code: "ERR_ASSERTION",
      actual,
      expected,
      operator,
      diff: "simple",
    });
    Error.captureStackTrace(this, stackStartFn ?? AssertionError);
    // The stack is made when it is first read, and is to start with the code.
    void this.stack;
    this.name = "AssertionError";
  }

  override toString(): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  }
}

// The bundler renames a class that refers to itself.
Object.defineProperty(AssertionError, "name", { value: "AssertionError" });
