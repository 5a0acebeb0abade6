// The layer makes proxies of what are plain objects in Node.js, such as `process.env`. Those must pass for plain.

import { engine } from "#core";

/** The target and the handler of a proxy that the program has made. */
export function proxyParts(value: unknown): [target: object, handler: object] | undefined {
  const parts = engine.proxyParts(value);
  const trap = (parts?.[1] as ProxyHandler<object> | undefined)?.get;
  return trap && engine.describeCode(trap)?.position?.[0].startsWith("node:") ? undefined : parts;
}

/** An object's internal class, such as `Map` or `Date`. */
export function className(value: unknown): string | undefined {
  const name = engine.className(value);
  if (name !== "Proxy" || proxyParts(value)) {
    return name;
  }
  return typeof value === "function" ? "Function" : "Object";
}
