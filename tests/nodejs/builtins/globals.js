// The globals, and the exports of the built-ins that need nothing of the host.

const { show } = require("./fixtures/probe");

console.log(Object.getOwnPropertyNames(globalThis).sort().join("\n"));
console.log(Object.keys(globalThis).join(" "));
for (const name of Object.getOwnPropertyNames(globalThis).sort()) {
  const value = globalThis[name];
  console.log(name, typeof value, /^[A-Z]/.test(name) ? value?.name : "");
}

const MODULES = `
  assert assert/strict buffer console diagnostics_channel events path path/win32 perf_hooks querystring stream
  stream/consumers stream/promises stream/web string_decoder url util util/types`;
for (const name of MODULES.trim().split(/\s+/)) {
  const exported = require(name);
  const keys = Object.keys(exported).sort();
  console.log(name, typeof exported, keys.map((key) => `${key}:${typeof exported[key]}`).join("\n  "));
}

show(
  () => [String(globalThis), global === globalThis, Buffer === require("buffer").Buffer, URL === require("url").URL],
  () => [
    TextEncoder === require("util").TextEncoder,
    performance === require("perf_hooks").performance,
    crypto instanceof Crypto,
  ],
  () => [navigator.userAgent, navigator.language],
  () => Object.getOwnPropertyNames(Intl),
);
