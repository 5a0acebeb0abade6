// `Buffer` itself, and its static functions.

import { bytes, encodingNamed, fitting, isAnyArrayBuffer, UTF16, UTF8, type Encoding } from "#internal/encodings";
import { invalidType, nodeError, validateInteger, validateNumber, type NodeError } from "#internal/validate";

export const MAX_LENGTH = Number.MAX_SAFE_INTEGER;

/** The class of every buffer. `Buffer` shares its prototype, and cannot be a class, since it can be called. */
export class FastBuffer extends Uint8Array {}

export function Buffer(value: unknown, encodingOrOffset?: unknown, length?: number): FastBuffer {
  if (typeof value !== "number") {
    return from(value, encodingOrOffset, length);
  }
  if (typeof encodingOrOffset === "string") {
    throw invalidType("string", "of type string", value);
  }
  return allocate(value);
}

export function outOfBounds(name?: string): NodeError {
  const message = name ? `"${name}" is outside of buffer bounds` : "Attempt to access memory outside buffer bounds";
  return nodeError("ERR_BUFFER_OUT_OF_BOUNDS", message, RangeError);
}

export function requireEncoding(name: unknown): Encoding {
  const encoding = name === undefined ? UTF8 : encodingNamed(name);
  if (!encoding) {
    throw nodeError("ERR_UNKNOWN_ENCODING", `Unknown encoding: ${name}`);
  }
  return encoding;
}

export function validateBytes(value: unknown, name: string): asserts value is Uint8Array {
  if (!(value instanceof Uint8Array)) {
    throw invalidType(name, "an instance of Buffer or Uint8Array", value);
  }
}

/** Returns the number of bytes that were written. */
export function writeText(target: Uint8Array, text: string, offset: number, room: number, encoding: Encoding): number {
  const part = fitting(encoding.encode(text), room, encoding);
  target.set(part, offset);
  return part.length;
}

export function allocate(size: number): FastBuffer {
  validateNumber(size, "size", 0, MAX_LENGTH);
  return new FastBuffer(size);
}

function viewOf(memory: ArrayBuffer, start: unknown, length: unknown): FastBuffer {
  const offset = Number(start) || 0;
  const room = memory.byteLength - offset;
  if (room < 0) {
    throw outOfBounds("offset");
  }
  if (length === undefined) {
    return new FastBuffer(memory, offset);
  }
  if (Number(length) > room) {
    throw outOfBounds("length");
  }
  return new FastBuffer(memory, offset, Math.max(Number(length) || 0, 0));
}

function fromObject(object: object, encodingOrOffset: unknown, length: unknown): FastBuffer | undefined {
  if (isAnyArrayBuffer(object)) {
    return viewOf(object, encodingOrOffset, length);
  }
  const inner: unknown = object.valueOf?.();
  if (inner !== object && (typeof inner === "string" || (typeof inner === "object" && inner !== null))) {
    return from(inner, encodingOrOffset, length);
  }
  const like = object as {
    length?: unknown;
    buffer?: unknown;
    type?: unknown;
    data?: unknown;
    [Symbol.toPrimitive]?(hint: string): unknown;
  };
  if (like.length !== undefined || isAnyArrayBuffer(like.buffer)) {
    return typeof like.length === "number" && like.length > 0 ? new FastBuffer(like as number[]) : new FastBuffer();
  }
  if (like.type === "Buffer" && Array.isArray(like.data)) {
    return new FastBuffer(like.data);
  }
  const primitive = like[Symbol.toPrimitive]?.("string");
  return typeof primitive === "string" ? from(primitive, encodingOrOffset) : undefined;
}

function from(value: unknown, encodingOrOffset?: unknown, length?: unknown): FastBuffer {
  if (typeof value === "string") {
    const encoding =
      typeof encodingOrOffset === "string" && encodingOrOffset ? requireEncoding(encodingOrOffset) : UTF8;
    return new FastBuffer(encoding.encode(value).buffer);
  }
  const buffer = typeof value === "object" && value !== null && fromObject(value, encodingOrOffset, length);
  if (!buffer) {
    const expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
    throw invalidType("first argument", expected, value);
  }
  return buffer;
}

function byteLength(value: unknown, encodingName?: unknown): number {
  if (typeof value !== "string") {
    if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) {
      return value.byteLength;
    }
    throw invalidType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
  }
  switch (encodingName ? encodingNamed(encodingName)?.name : "utf8") {
    case UTF16.name:
      return value.length * 2;
    case "latin1":
    case "ascii":
      return value.length;
    case "hex":
      return value.length >>> 1;
    case "base64":
    case "base64url":
      return (value.replace(/==?$/, "").length * 3) >>> 2;
    default:
      return bytes.utf8Length(value);
  }
}

function concat(list: Uint8Array[], length?: number): FastBuffer {
  if (!Array.isArray(list)) {
    throw invalidType("list", "an instance of Array", list);
  }
  if (list.length === 0) {
    return new FastBuffer();
  }
  if (length !== undefined) {
    validateInteger(length, "length", 0);
  }
  let total = 0;
  list.forEach((part, index) => {
    validateBytes(part, `list[${index}]`);
    total += part.length;
  });
  const joined = new FastBuffer(length ?? total);
  let offset = 0;
  for (const part of list) {
    const fits = offset + part.length <= joined.length ? part : part.subarray(0, joined.length - offset);
    joined.set(fits, offset);
    offset += fits.length;
  }
  return joined;
}

export const statics = {
  poolSize: 8192,
  from,

  copyBytesFrom(view: Uint16Array, offset = 0, length = MAX_LENGTH): FastBuffer {
    if (!ArrayBuffer.isView(view) || view instanceof DataView) {
      throw invalidType("view", "an instance of TypedArray", view);
    }
    validateInteger(offset, "offset", 0);
    validateInteger(length, "length", 0);
    const part = view.subarray(offset, offset + length);
    return new FastBuffer(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
  },

  of: (...items: number[]): FastBuffer => new FastBuffer(items),

  alloc(size: number, fill?: string, encoding?: BufferEncoding): FastBuffer {
    const buffer = allocate(size);
    return fill === undefined || size === 0
      ? buffer
      : (buffer as NonSharedBuffer).fill(fill, 0, buffer.length, encoding);
  },

  allocUnsafe: (size: number): FastBuffer => allocate(size),
  allocUnsafeSlow: (size: number): FastBuffer => allocate(size),
  isBuffer: (value: unknown): boolean => value instanceof Buffer,

  compare(first: Uint8Array, second: Uint8Array): number {
    validateBytes(first, "buf1");
    validateBytes(second, "buf2");
    return bytes.compare(first, second);
  },

  isEncoding: (name: unknown): boolean => typeof name === "string" && encodingNamed(name) !== undefined,
  concat,
  byteLength,
};
