// What Web IDL asks of a class.

import type { InspectOptions } from "node:util";

export const INSPECT = Symbol.for("nodejs.util.inspect.custom");

export type Inspect = (value: unknown, options?: InspectOptions) => string;

/**
 * Makes a class's members enumerable, and gives it its tag. The name is passed since the bundler may rename a class.
 * `shown` lists the properties that `util.inspect` shows.
 */
export function exposeInterface(Class: { prototype: object }, name: string, shown?: string[]): void {
  const { prototype } = Class;
  for (const member of Object.getOwnPropertyNames(prototype)) {
    Object.defineProperty(prototype, member, { enumerable: member !== "constructor" });
  }
  Object.defineProperty(Class, "name", { value: name });
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
  if (!shown) {
    return;
  }
  function show(this: Record<string, unknown>, depth: number, options: InspectOptions, inspect: Inspect): unknown {
    if (depth < 0) {
      return `[${this.constructor.name}]`;
    }
    const fields = Object.fromEntries(shown?.map((key) => [key, this[key]]) ?? []);
    return `${this.constructor.name} ${inspect(fields, options)}`;
  }
  Object.defineProperty(prototype, INSPECT, { value: show, writable: true, configurable: true });
}
