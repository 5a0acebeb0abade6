import type { InspectOptions } from "node:util";

import { bytes } from "#internal/encodings";
import { missingArguments, nodeError, validateFunction } from "#internal/validate";
import { exposeInterface, INSPECT, type Inspect } from "../../internal/web/interface";

type Pair = [name: string, value: string];

const text = (value: unknown): string => `${value}`.toWellFormed();

function decode(part: string): string {
  return part
    .replaceAll("+", " ")
    .replace(/(%[\da-f]{2})+/gi, (run) => bytes.toUtf8(bytes.fromHex(run.replaceAll("%", ""))));
}

function encode(part: string): string {
  const percent = (mark: string): string => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(part)
    .replace(/[!'()~]/g, percent)
    .replaceAll("%20", "+");
}

function parse(query: string): Pair[] {
  return query
    .split("&")
    .filter(Boolean)
    .map((field) => {
      const [name = "", ...value] = field.split("=");
      return [decode(name), decode(value.join("="))];
    });
}

function pairsOf(init: object): Pair[] {
  if (Reflect.get(init, Symbol.iterator) === undefined) {
    return Object.entries(init).map(([name, value]) => [text(name), text(value)]);
  }
  return Array.from(init as Iterable<Iterable<unknown>>, (pair) => {
    const parts = typeof pair === "object" && pair !== null && Symbol.iterator in pair ? Array.from(pair, text) : [];
    if (parts.length !== 2) {
      throw nodeError("ERR_INVALID_TUPLE", "Each query pair must be an iterable [name, value] tuple");
    }
    return parts as Pair;
  });
}

function required(args: unknown[], ...names: string[]): Pair {
  if (args.length < names.length) {
    throw missingArguments(...names);
  }
  return names.map((_, index) => text(args[index])) as Pair;
}

/** Tests for the pairs with a name and, if one is given, a value. */
function matcher(args: unknown[]): (pair: Pair) => boolean {
  const [name] = required(args, "name");
  const value = args[1] === undefined ? undefined : text(args[1]);
  return (pair) => pair[0] === name && (value === undefined || pair[1] === value);
}

/** Makes the parameters those of a URL's query, and has them report their changes. */
export let bindParams: (params: URLSearchParams, query: string, onChange: (query: string) => void) => void;

export class URLSearchParams {
  #pairs: Pair[];
  #onChange: ((query: string) => void) | undefined;

  static {
    bindParams = (params, query, onChange) => {
      params.#pairs = parse(query);
      params.#onChange = onChange;
    };
  }

  constructor(init?: unknown) {
    this.#pairs = Object(init) === init ? pairsOf(init as object) : parse(text(init ?? "").replace(/^\?/, ""));
  }

  get size(): number {
    return this.#pairs.length;
  }

  append(...args: unknown[]): void {
    this.#pairs.push(required(args, "name", "value"));
    this.#changed();
  }

  delete(...args: unknown[]): void {
    const matches = matcher(args);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#changed();
  }

  get(...args: unknown[]): string | null {
    return this.#pairs.find(matcher(args.slice(0, 1)))?.[1] ?? null;
  }

  getAll(...args: unknown[]): string[] {
    return this.#pairs.filter(matcher(args.slice(0, 1))).map(([, value]) => value);
  }

  has(...args: unknown[]): boolean {
    return this.#pairs.some(matcher(args));
  }

  set(...args: unknown[]): void {
    const pair = required(args, "name", "value");
    const first = this.#pairs.findIndex(([name]) => name === pair[0]);
    this.#pairs = this.#pairs.filter(([name]) => name !== pair[0]);
    this.#pairs.splice(first < 0 ? this.#pairs.length : first, 0, pair);
    this.#changed();
  }

  sort(): void {
    this.#pairs.sort(([left], [right]) => Number(left > right) - Number(left < right));
    this.#changed();
  }

  entries(): Iterator<Pair> {
    return this.#iterate((pair) => [...pair]);
  }

  forEach(callback: unknown, receiver?: unknown): void {
    validateFunction(callback, "callback");
    for (const [name, value] of this.#iterate((pair) => pair)) {
      callback.call(receiver, value, name, this);
    }
  }

  keys(): Iterator<string> {
    return this.#iterate(([name]) => name);
  }

  values(): Iterator<string> {
    return this.#iterate(([, value]) => value);
  }

  toString(): string {
    return this.#pairs.map((pair) => pair.map(encode).join("=")).join("&");
  }

  [INSPECT](depth: number, options: InspectOptions, inspect: Inspect): string {
    if (depth < 0) {
      return "[Object]";
    }
    const entries = this.#pairs.map((pair) => pair.map((part) => inspect(part, options)).join(" => "));
    const line = entries.join(", ");
    if (line.length > (options.breakLength ?? Infinity)) {
      return `${this.constructor.name} {\n  ${entries.join(",\n  ")} }`;
    }
    return `${this.constructor.name} {${line && ` ${line} `}}`;
  }

  /** An iterator sees the changes that are made while it runs. */
  *#iterate<Item>(pick: (pair: Pair) => Item): Generator<Item> {
    for (let index = 0; index < this.#pairs.length; index++) {
      yield pick(this.#pairs[index] as Pair);
    }
  }

  #changed(): void {
    this.#onChange?.(URLSearchParams.prototype.toString.call(this));
  }
}

exposeInterface(URLSearchParams, "URLSearchParams");
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
  value: URLSearchParams.prototype.entries,
  writable: true,
  configurable: true,
});
