// The globals that belong to no built-in module. Most can be read and walked, and throw when they are used.

import { builtin, unsupported } from "#core";
import { refusal } from "#internal/placeholders";
import { illegalConstructor } from "#internal/validate";
import { exposeInterface } from "./web/interface";

export const { BroadcastChannel, MessageChannel, MessagePort } = builtin("worker_threads");
export const CryptoKey = refusal("CryptoKey");
export const MessageEvent = refusal("MessageEvent");
export const CloseEvent = refusal("CloseEvent");
export const WebSocket = refusal("WebSocket");

function namespace(name: string, members: string): object {
  const object = Object.defineProperty({}, Symbol.toStringTag, { value: name, configurable: true });
  for (const member of members.split(" ")) {
    Object.defineProperty(object, member, { value: refusal(`${name}.${member}`), writable: true, configurable: true });
  }
  return object;
}

export const Atomics = namespace(
  "Atomics",
  "load store add sub and or xor exchange compareExchange isLockFree wait waitAsync notify pause",
);
export const WebAssembly = namespace(
  "WebAssembly",
  "compile validate instantiate compileStreaming instantiateStreaming Module Instance Table Memory Global Tag " +
    "Exception CompileError LinkError RuntimeError",
);

export class Navigator {
  constructor() {
    throw illegalConstructor();
  }

  get hardwareConcurrency(): number {
    return (builtin("os").availableParallelism as () => number)();
  }

  get locks(): never {
    throw unsupported("`navigator.locks`");
  }

  get language(): string {
    return "en-US";
  }

  get languages(): readonly string[] {
    return Object.freeze([this.language]);
  }

  get userAgent(): string {
    return `Node.js/${parseInt(builtin("process").versions.node)}`;
  }

  get platform(): string {
    if (builtin("process").platform === "darwin") {
      return "MacIntel";
    }
    return `Linux ${(builtin("os").machine as () => string)()}`;
  }
}

exposeInterface(Navigator, "Navigator");

export const navigator = Object.create(Navigator.prototype);
