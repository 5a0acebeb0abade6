// Finds the promises, outputs and resources in a value, without calling a getter.

import type { Registration } from "../core/context";
import { engine } from "../core/engine";
import { registrations } from "../pulumi/unfinished";
import type { AnyPromise } from "./promise-graph";

export interface PendingPart {
  /** The entry's key, or `undefined` if the whole map is a promise or an output. */
  name: string | undefined;
  promises: AnyPromise[];
  resources: Registration[];
}

/** An output is a proxy, whose traps would make new outputs. */
function targetOf(value: object): object {
  return engine.proxyParts(value)?.[0] ?? value;
}

function dataEntries(value: object): [string, unknown][] {
  const descriptors = Object.entries(Object.getOwnPropertyDescriptors(targetOf(value)));
  return descriptors.map(([name, descriptor]) => [name, descriptor.value]);
}

function promiseOf(value: object): AnyPromise | undefined {
  if (engine.className(value) === "Promise") {
    return value as AnyPromise;
  }
  const target = targetOf(value);
  return Object.hasOwn(target, "__pulumiOutput") ? (target as { isKnown: AnyPromise }).isKnown : undefined;
}

export function pendingPartsOf(map: unknown): PendingPart[] {
  if (typeof map !== "object" || map === null) {
    return [];
  }
  const entries = promiseOf(map) ? [[undefined, map] as const] : dataEntries(map);
  return entries.map(([name, value]) => search(name, value));
}

function search(name: string | undefined, root: unknown): PendingPart {
  const part: PendingPart = { name, promises: [], resources: [] };
  const reached = new Set([root]);
  for (const value of reached) {
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) {
      continue;
    }
    const promise = promiseOf(value);
    const registration = registrations.get(value);
    if (promise) {
      part.promises.push(promise);
    } else if (registration) {
      part.resources.push(registration);
    } else if (!Object.hasOwn(targetOf(value), "__pulumiResource")) {
      dataEntries(value).forEach(([, nested]) => reached.add(nested));
    }
  }
  return part;
}
