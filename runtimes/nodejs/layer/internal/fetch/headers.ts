// The Fetch standard's `Headers`.

import { TOKEN } from "#internal/http-exchange";

type Pair = [name: string, value: string];

const immutable = new WeakSet<Headers>();

export function freeze(headers: Headers): Headers {
  immutable.add(headers);
  return headers;
}

function checkName(name: unknown, caller: string): string {
  if (!TOKEN.test(`${name}`)) {
    throw new TypeError(`Headers.${caller}: "${name}" is an invalid header name.`);
  }
  return `${name}`.toLowerCase();
}

function checkValue(given: unknown, caller: string): string {
  const value = `${given}`.replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "");
  if (/[\0\n\r\u0100-\uffff]/.test(value)) {
    throw new TypeError(`Headers.${caller}: "${value}" is an invalid header value.`);
  }
  return value;
}

export class Headers {
  readonly #values = new Map<string, string[]>();

  constructor(init: unknown = {}) {
    if (typeof init !== "object" || init === null) {
      throw new TypeError("Headers constructor: the argument must be an object or a list of pairs.");
    }
    for (const entry of Symbol.iterator in init ? (init as Iterable<Iterable<unknown>>) : Object.entries(init)) {
      const pair = [...entry];
      if (pair.length !== 2) {
        throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
      }
      this.append(pair[0], pair[1]);
    }
  }

  #changeable(): Map<string, string[]> {
    if (immutable.has(this)) {
      throw new TypeError("immutable");
    }
    return this.#values;
  }

  append(name: unknown, value: unknown): void {
    const key = checkName(name, "append");
    this.#changeable().set(key, [...(this.#values.get(key) ?? []), checkValue(value, "append")]);
  }

  set(name: unknown, value: unknown): void {
    this.#changeable().set(checkName(name, "set"), [checkValue(value, "set")]);
  }

  delete(name: unknown): void {
    this.#changeable().delete(checkName(name, "delete"));
  }

  get(name: unknown): string | null {
    const key = checkName(name, "get");
    return this.#values.get(key)?.join(key === "cookie" ? "; " : ", ") ?? null;
  }

  has(name: unknown): boolean {
    return this.#values.has(checkName(name, "has"));
  }

  getSetCookie(): string[] {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  *entries(): Generator<Pair> {
    for (const name of [...this.#values.keys()].sort()) {
      for (const value of name === "set-cookie" ? this.getSetCookie() : [this.get(name)]) {
        if (value !== null) {
          yield [name, value];
        }
      }
    }
  }

  keys(): Iterator<string> {
    return this.entries().map(([name]) => name);
  }

  values(): Iterator<string> {
    return this.entries().map(([, value]) => value);
  }

  forEach(callback: (value: string, name: string, headers: this) => void, receiver?: unknown): void {
    for (const [name, value] of this) {
      callback.call(receiver, value, name, this);
    }
  }

  [Symbol.iterator](): Generator<Pair> {
    return this.entries();
  }

  get [Symbol.toStringTag](): string {
    return "Headers";
  }

  [Symbol.for("nodejs.util.inspect.custom")](
    _depth: number,
    options: object,
    inspect: (...args: unknown[]) => string,
  ): string {
    return `Headers ${inspect(Object.fromEntries(this.#values.keys().map((name) => [name, this.get(name)])), options)}`;
  }
}
