// Where QuickJS's own objects differ from V8's.

import { internal } from "../core/builtins";
import { engine } from "../core/engine";
import { unsupported } from "../core/errors";
import { adaptDate } from "./dates";
import { replace, standIns } from "./replace";

const intl = (): typeof import("#internal/intl") => internal("intl");
const numbers = (): typeof import("#internal/numbers") => internal("numbers");
const sorting = (): typeof import("#internal/sort") => internal("sort");

const nativeText = Function.prototype.toString;

function adaptLocales(): void {
  replace<object>(String.prototype, {
    localeCompare(other: unknown, locales = undefined, options = undefined): number {
      return intl().compareText(this, other, locales, options);
    },
    toLocaleLowerCase(...args: unknown[]): string {
      intl().checkCasing(args[0]);
      return String.prototype.toLowerCase.call(this);
    },
    toLocaleUpperCase(...args: unknown[]): string {
      intl().checkCasing(args[0]);
      return String.prototype.toUpperCase.call(this);
    },
  });
  for (const { prototype } of [Number, BigInt]) {
    replace<object>(prototype, {
      toLocaleString(...args: unknown[]): string {
        return intl().formatNumber((prototype as object).valueOf.call(this), args);
      },
    });
  }
  // QuickJS does not pass the arguments on to the items.
  for (const prototype of [Array.prototype, Object.getPrototypeOf(Uint8Array.prototype)]) {
    const { toLocaleString } = prototype;
    replace(prototype, {
      toLocaleString(...args: unknown[]): string {
        if (args.length > 0) {
          throw unsupported("An array's `toLocaleString` with arguments", "call it on each item");
        }
        return toLocaleString.call(this);
      },
    });
  }
}

function adaptNumbers(): void {
  const { toString, valueOf } = Number.prototype;
  replace(Math, {
    hypot: Object.defineProperty((...values: number[]) => numbers().hypot(values), "length", { value: 2 }),
  });
  replace<object>(Number.prototype, {
    toString(radix?: number): string {
      const text = toString.call(this, radix);
      if (radix === undefined || Number.isSafeInteger(this)) {
        return text;
      }
      const value = valueOf.call(this);
      return Number.isFinite(value) && Math.trunc(radix) !== 10 ? numbers().inRadix(value, Math.trunc(radix)) : text;
    },
  });
}

function adaptSorting(): void {
  const { sort, toSorted } = Array.prototype;
  type Compare = (left: unknown, right: unknown) => number;
  replace(Array.prototype, {
    sort(compare?: Compare): unknown[] {
      return typeof compare === "function" && this?.length > 1
        ? sorting().sortInPlace(this, compare)
        : sort.call(this, compare);
    },
    toSorted(compare?: Compare): unknown[] {
      return typeof compare === "function"
        ? sorting().sortInPlace(Array.prototype.toSpliced.call(this, 0, 0), compare)
        : toSorted.call(this, compare);
    },
  });
}

/** A program that used these would not run under Node.js 24. */
function removeExtras(): void {
  const extras: [object, string[]][] = [
    [globalThis, ["InternalError"]],
    [Uint8Array, ["fromBase64", "fromHex"]],
    [Uint8Array.prototype, ["toBase64", "toHex", "setFromBase64", "setFromHex"]],
    [Map.prototype, ["getOrInsert", "getOrInsertComputed"]],
    [WeakMap.prototype, ["getOrInsert", "getOrInsertComputed"]],
    [Math, ["sumPrecise"]],
    [Iterator, ["concat", "zip", "zipKeyed"]],
    [Iterator.prototype, ["chunks", "includes", "join", "windows"]],
    [ArrayBuffer.prototype, ["immutable", "sliceToImmutable", "transferToImmutable"]],
    [Function.prototype, ["fileName", "lineNumber", "columnNumber"]],
  ];
  for (const [holder, names] of extras) {
    names.forEach((name) => Reflect.deleteProperty(holder, name));
  }
}

/** Defines the legacy static properties of `RegExp`, such as `RegExp.$1`. */
function addLastMatch(): void {
  function define(names: string[], pick: (input: string, ranges: number[][]) => string): void {
    const get = (): string => {
      const [input = "", ...ranges] = engine.lastMatch();
      return pick(input, ranges);
    };
    names.forEach((name) => Object.defineProperty(RegExp, name, { get, set: () => undefined, configurable: true }));
  }
  const part = (input: string, range = [0, 0]): string => input.slice(...range);
  define(["input", "$_"], (input) => input);
  define(["lastMatch", "$&"], (input, [whole]) => part(input, whole));
  define(["lastParen", "$+"], (input, [, ...groups]) => part(input, groups.at(-1)));
  define(["leftContext", "$`"], (input, [whole]) => input.slice(0, whole?.[0]));
  define(["rightContext", "$'"], (input, [whole]) => input.slice(whole?.[1]));
  for (let group = 1; group <= 9; group++) {
    define([`$${group}`], (input, ranges) => part(input, ranges[group]));
  }
}

export function adaptLanguage(): void {
  addLastMatch();
  adaptDate();
  adaptLocales();
  removeExtras();
  adaptNumbers();
  adaptSorting();
  replace(Function.prototype, {
    toString(): string {
      const text = standIns.has(this) ? undefined : nativeText.call(this);
      if (text !== undefined && !text.endsWith("{\n    [native code]\n}")) {
        return text;
      }
      const name = text === undefined ? this.name : text.slice("function ".length, text.lastIndexOf("()"));
      return `function ${name.startsWith("bound ") ? "" : name}() { [native code] }`;
    },
  });
}
