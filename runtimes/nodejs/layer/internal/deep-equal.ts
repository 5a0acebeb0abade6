// Deep equality, for `assert` and `util.isDeepStrictEqual`.

import { engine } from "#core";
import { bytes, bytesOf } from "#internal/encodings";

interface Rules {
  isStrict: boolean;
  comparesClasses: boolean;
}

type Fields = Record<PropertyKey, unknown>;

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const isEnumerable = (object: object, key: PropertyKey): boolean =>
  Object.prototype.propertyIsEnumerable.call(object, key);
const tagOf = (value: object): string => Object.prototype.toString.call(value);

const kindOf = (value: object): string => engine.className(value)?.replace("Proxy", "Object") ?? "";
const BOXES = { Number, String, Boolean, BigInt, Symbol };

class Comparison {
  /** The pairs that are being compared, outermost first. */
  readonly #lefts: object[] = [];
  readonly #rights: object[] = [];

  constructor(readonly rules: Rules) {}

  equal(left: unknown, right: unknown): boolean {
    if (Object.is(left, right)) {
      return true;
    }
    if (!isObject(left) || !isObject(right)) {
      return !this.rules.isStrict && !isObject(left) && !isObject(right) && left == right;
    }
    if (this.rules.comparesClasses && Object.getPrototypeOf(left) !== Object.getPrototypeOf(right)) {
      return false;
    }
    if (this.#lefts.includes(left) && this.#rights.includes(right)) {
      return true;
    }
    this.#lefts.push(left);
    this.#rights.push(right);
    const isEqual = tagOf(left) === tagOf(right) && this.#contents(left, right) && this.#properties(left, right);
    this.#lefts.pop();
    this.#rights.pop();
    return isEqual;
  }

  #keys(object: object): PropertyKey[] {
    const names = Object.keys(object).slice(ArrayBuffer.isView(object) ? (object as Uint8Array).length : 0);
    const symbols = this.rules.isStrict ? Object.getOwnPropertySymbols(object) : [];
    return [...names, ...symbols.filter((key) => isEnumerable(object, key))];
  }

  #properties(left: Fields, right: Fields): boolean {
    const keys = this.#keys(left);
    return (
      keys.length === this.#keys(right).length &&
      keys.every((key) => isEnumerable(right, key) && this.equal(left[key], right[key]))
    );
  }

  /** Compares what an object has besides its enumerable properties. */
  #contents(left: Fields, right: Fields): boolean {
    const same = (...keys: string[]): boolean => keys.every((key) => this.equal(left[key], right[key]));
    if (Array.isArray(left) || Array.isArray(right)) {
      return Array.isArray(left) && Array.isArray(right) && same("length");
    }
    if (left instanceof Error || right instanceof Error) {
      return (
        same("message", "name", "cause", "errors") && Object.hasOwn(left, "cause") === Object.hasOwn(right, "cause")
      );
    }
    const kind = kindOf(left);
    if (kind !== kindOf(right)) {
      return false;
    }
    if (Object.hasOwn(BOXES, kind) || kind === "Date") {
      const { valueOf } = (kind === "Date" ? Date : BOXES[kind as "Number"]).prototype;
      return Object.is(valueOf.call(left), valueOf.call(right));
    }
    if (!this.rules.isStrict && /^Float\d+Array$/.test(kind)) {
      return same("length") && (left as unknown as Float64Array).every((item, index) => item === right[index]);
    }
    if (ArrayBuffer.isView(left) || kind.endsWith("ArrayBuffer")) {
      return bytes.compare(bytesOf(left as never), bytesOf(right as never)) === 0;
    }
    switch (kind) {
      case "RegExp":
        return same("source", "flags", "lastIndex");
      case "Set":
      case "Map":
        return same("size") && this.#entries(left as never, right as never);
      case "WeakMap":
      case "WeakSet":
      case "Promise":
        return false;
    }
    if (tagOf(left) === "[object KeyObject]") {
      return (left as unknown as { equals(other: unknown): boolean }).equals(right);
    }
    return tagOf(left) !== "[object URL]" || same("href");
  }

  /** Each entry of one collection must have an equal of its own in the other. A set's values are its keys. */
  #entries(left: Map<unknown, unknown>, right: Map<unknown, unknown>): boolean {
    const unmatched = new Map(right.entries());
    const isSet = engine.className(left) === "Set";
    const rest = [...left.entries()].filter(
      ([key, value]) => !(unmatched.has(key) && this.equal(value, unmatched.get(key)) && unmatched.delete(key)),
    );
    return rest.every(([key, value]) => {
      const match = [...unmatched].find((other) => this.equal(key, other[0]) && (isSet || this.equal(value, other[1])));
      return match !== undefined && unmatched.delete(match[0]);
    });
  }
}

export function isDeepStrictEqual(left: unknown, right: unknown, skipsPrototypes?: boolean): boolean {
  return new Comparison({ isStrict: true, comparesClasses: !skipsPrototypes }).equal(left, right);
}

export function isDeepEqual(left: unknown, right: unknown): boolean {
  return new Comparison({ isStrict: false, comparesClasses: false }).equal(left, right);
}
