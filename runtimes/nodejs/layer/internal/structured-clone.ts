import { unsupported } from "#core";
import { className, proxyParts } from "#internal/proxies";
import { nodeError } from "#internal/validate";

type Copies = Map<unknown, unknown>;

const ERROR_CLASSES = { EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
const BOXES = { Number, String, Boolean, BigInt };

/** The tags of Node's own classes, some of which it clones and some of which it refuses. */
const PLATFORM_TAG =
  /^(Blob|File|URL|URLSearchParams|KeyObject|CryptoKey|Headers|Request|Response|FormData|(Readable|Writable|Transform)Stream)$/;

function uncloneable(value: unknown): Error {
  const name =
    typeof value === "object" ? `#<${proxyParts(value) ? "Object" : value?.constructor?.name}>` : String(value);
  return new DOMException(`${name} could not be cloned.`, "DataCloneError");
}

function define(target: object, key: string, value: unknown, enumerable: boolean): void {
  Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
}

function cloneError(error: Error, copies: Copies): Error {
  const Class = Object.hasOwn(ERROR_CLASSES, error.name) ? ERROR_CLASSES[error.name as "TypeError"] : Error;
  const message = Object.getOwnPropertyDescriptor(error, "message")?.value;
  const copy = new Class(message);
  copies.set(error, copy);
  define(copy, "stack", error.stack, false);
  if (Object.hasOwn(error, "cause")) {
    define(copy, "cause", clone(error.cause, copies), false);
  }
  return copy;
}

/** A copy of an object, without the values that it holds. */
function emptyCopy(value: object, kind: string, copies: Copies): object {
  if (ArrayBuffer.isView(value)) {
    const View = Reflect.get(globalThis, kind);
    return new View(clone(value.buffer, copies), value.byteOffset, value.byteLength / (View.BYTES_PER_ELEMENT ?? 1));
  }
  if (Object.hasOwn(BOXES, kind)) {
    return Object(BOXES[kind as "Number"].prototype.valueOf.call(value));
  }
  switch (kind) {
    case "Object":
      if (PLATFORM_TAG.test(Reflect.get(value, Symbol.toStringTag))) {
        throw unsupported(`\`structuredClone\` of a \`${Reflect.get(value, Symbol.toStringTag)}\``);
      }
      return {};
    case "Array":
      return new Array((value as unknown[]).length);
    case "Date":
      return new Date(value as Date);
    case "RegExp":
      return new RegExp(value as RegExp);
    case "Map":
      return new Map();
    case "Set":
      return new Set();
    case "ArrayBuffer": {
      const buffer = value as ArrayBuffer;
      const copy = new ArrayBuffer(buffer.byteLength, buffer.resizable ? buffer : undefined);
      new Uint8Array(copy).set(new Uint8Array(buffer));
      return copy;
    }
    case "SharedArrayBuffer":
      return value;
    case "Error":
      return value instanceof DOMException
        ? new DOMException(value.message, value.name)
        : cloneError(value as Error, copies);
    default:
      throw uncloneable(value);
  }
}

function clone(value: unknown, copies: Copies): unknown {
  if (typeof value === "symbol") {
    throw uncloneable(value);
  }
  const kind = className(value);
  if (kind === undefined || copies.has(value)) {
    return copies.get(value) ?? value;
  }
  const copy = emptyCopy(value as object, kind, copies);
  copies.set(value, copy);
  if (copy instanceof Map) {
    for (const [key, item] of [...Map.prototype.entries.call(value)]) {
      copy.set(clone(key, copies), clone(item, copies));
    }
  } else if (copy instanceof Set) {
    for (const item of [...Set.prototype.values.call(value)]) {
      copy.add(clone(item, copies));
    }
  } else if (kind === "Object" || kind === "Array") {
    for (const key of Object.keys(value as object)) {
      define(copy, key, clone(Reflect.get(value as object, key), copies), true);
    }
  }
  return copy;
}

export function structuredClone(...args: [value?: unknown, options?: { transfer?: Iterable<unknown> }]): unknown {
  if (args.length === 0) {
    throw nodeError("ERR_MISSING_ARGS", 'The "The value argument must be specified" argument must be specified');
  }
  const transfers = [...(args[1]?.transfer ?? [])];
  if (!transfers.every((item) => item instanceof ArrayBuffer)) {
    throw unsupported("Transferring anything but an `ArrayBuffer`");
  }
  const copy = clone(args[0], new Map());
  transfers.forEach((buffer) => buffer.transfer(0));
  return copy;
}
