// Node's globals. Each is loaded when it is first read.

import { builtin, internal } from "./core/builtins";
import { adaptLanguage } from "./globals/language";
import { allNames, PERFORMANCE, WEB_STREAMS } from "./globals/names";
import { defineLazy, forwarders } from "./internal/lazy";

type Exports = Record<string, unknown>;

const lazyNames: string[] = [];

function lazy(names: string[], load: () => Exports, enumerable = false): void {
  for (const name of names) {
    lazyNames.push(name);
    defineLazy(globalThis, name, () => load()[name], enumerable);
  }
}

/** Defines one of the few globals that are accessors in Node.js too. */
function accessor(name: string, load: () => unknown, { enumerable = false, writable = true } = {}): void {
  let value: unknown;
  const set = writable ? (replacement: unknown) => (value = replacement) : undefined;
  Object.defineProperty(globalThis, name, { get: () => (value ??= load()), set, enumerable, configurable: true });
}

/** Defines an enumerable global anew, so that it comes after those before it. */
function plain(name: string, value: unknown): void {
  Reflect.deleteProperty(globalThis, name);
  Reflect.set(globalThis, name, value);
}

export function installGlobals(): void {
  const timers = (): Exports => builtin("timers");
  const from = (name: string) => (): Exports => internal(name);

  adaptLanguage();
  Object.defineProperty(globalThis, Symbol.toStringTag, { value: "global", configurable: true });
  Reflect.deleteProperty(globalThis, "performance");

  lazy(["Intl"], from("intl"));
  lazy(["console"], () => ({ console: builtin("console") }));
  accessor("process", () => builtin("process"));
  plain("global", globalThis);
  accessor("Buffer", () => builtin("buffer").Buffer);
  lazy(["clearImmediate", "setImmediate", "clearInterval", "clearTimeout", "setInterval", "setTimeout"], timers, true);
  lazy(["URL", "URLSearchParams", "URLPattern"], () => builtin("url"));
  lazy(["AbortController", "AbortSignal"], from("abort"));
  lazy(["Event", "EventTarget", "CustomEvent"], from("event-target"));
  lazy(["TextEncoder", "TextDecoder"], from("text-coding"));
  lazy(WEB_STREAMS, () => builtin("stream/web"));
  plain("queueMicrotask", queueMicrotask);
  plain("structuredClone", forwarders(from("structured-clone"), ["structuredClone"]).structuredClone);
  Object.entries(forwarders(from("dom-exception"), ["atob", "btoa"])).forEach(([name, value]) => plain(name, value));
  lazy(["DOMException"], from("dom-exception"));
  lazy(["Blob", "File"], from("blob"));
  lazy(PERFORMANCE, () => builtin("perf_hooks"));
  accessor("performance", () => builtin("perf_hooks").performance, { enumerable: true });
  plain("fetch", forwarders(from("fetch"), ["fetch"]).fetch);
  lazy(["FormData", "Headers", "Request", "Response"], from("fetch"));
  accessor("crypto", () => builtin("crypto").webcrypto, { enumerable: true, writable: false });
  lazy(["Crypto", "SubtleCrypto"], () => {
    const { webcrypto, subtle } = builtin("crypto");
    return { Crypto: webcrypto?.constructor, SubtleCrypto: subtle?.constructor };
  });
  lazy(["CryptoKey", "Navigator"], from("web-globals"));
  lazy(["Atomics", "WebAssembly", "BroadcastChannel", "MessageChannel", "MessagePort"], from("web-globals"));
  lazy(["MessageEvent", "CloseEvent", "WebSocket"], from("web-globals"));
  accessor("navigator", () => from("web-globals")().navigator, { enumerable: true, writable: false });
}

/**
 * Loads every global, and puts them in Node's order. The SDK's function serializer needs both: it names a global by
 * the first way to it that it finds, and it does not look behind accessors.
 */
export function loadGlobals(): void {
  if (lazyNames.length === 0) {
    return;
  }
  lazyNames.splice(0).forEach((name) => Reflect.get(globalThis, name));
  const global = globalThis;
  const { defineProperty, deleteProperty, getOwnPropertyDescriptor } = Reflect;
  for (const name of new Set([...allNames(), ...Object.getOwnPropertyNames(global)])) {
    const property = getOwnPropertyDescriptor(global, name);
    if (property && deleteProperty(global, name)) {
      defineProperty(global, name, property);
    }
  }
}
