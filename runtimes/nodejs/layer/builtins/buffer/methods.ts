// A buffer's methods, but for those that read and write numbers.

import type { InspectOptions } from "node:util";

import { bytes, bytesOf, isHugeView, UTF16, UTF8 } from "#internal/encodings";
import { invalidType, invalidValue, nodeError, outOfRange, validateInteger, validateString } from "#internal/validate";
import { INSPECT, type Inspect } from "../../internal/web/interface";
import { FastBuffer, MAX_LENGTH, outOfBounds, requireEncoding, validateBytes, writeText } from "./create";

export const inspectLimit = { bytes: 50 };

const { fill, subarray } = Uint8Array.prototype;

function wholeNumber(value: unknown): number {
  const number = Math.floor(Number(value));
  return Number.isSafeInteger(number) ? number : 0;
}

function search(buffer: Uint8Array, value: unknown, from: unknown, encodingName: unknown, isForward: boolean): number {
  if (typeof from === "string") {
    return search(buffer, value, undefined, from, isForward);
  }
  let needle: Uint8Array;
  let step = 1;
  if (typeof value === "number") {
    needle = Uint8Array.of(value);
  } else if (typeof value === "string" || value instanceof Uint8Array) {
    const encoding = requireEncoding(encodingName);
    needle = typeof value === "string" ? encoding.encode(value) : value;
    step = encoding === UTF16 ? 2 : 1;
  } else {
    throw invalidType("value", "one of type number or string or an instance of Buffer or Uint8Array", value);
  }

  const length = buffer.length - (buffer.length % step);
  let start = Number.isNaN(Number(from)) ? (isForward ? 0 : buffer.length) : Math.trunc(Number(from));
  start = start < 0 ? start + length : start;
  if (needle.length === 0) {
    return Math.min(Math.max(start, 0), length);
  }
  if (start < 0 && !isForward) {
    return -1;
  }
  start = Math.min(Math.max(start, 0), length);
  start -= start % step;
  for (;;) {
    const area = isForward
      ? buffer.subarray(start, length)
      : buffer.subarray(0, Math.min(start + needle.length, length));
    const found = bytes.find(area, needle, isForward);
    const place = isForward && found >= 0 ? start + found : found;
    if (place < 0 || place % step === 0) {
      return place;
    }
    start = isForward ? place + 1 : place - 1;
  }
}

function patternOf(value: unknown, encodingName: unknown): Uint8Array {
  if (typeof value !== "string") {
    return ArrayBuffer.isView(value) ? bytesOf(value) : Uint8Array.of(value as number);
  }
  if (encodingName !== undefined && encodingName !== null) {
    validateString(encodingName, "encoding");
  }
  const encoding = requireEncoding(encodingName || undefined);
  return value === "" ? Uint8Array.of(0) : encoding.encode(value);
}

function swap(buffer: Uint8Array, size: number): Uint8Array {
  if (buffer.length % size !== 0) {
    throw nodeError("ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${size * 8}-bits`, RangeError);
  }
  for (let start = 0; start < buffer.length; start += size) {
    buffer.subarray(start, start + size).reverse();
  }
  return buffer;
}

function toString(this: Uint8Array, encoding?: string, start?: number, end?: number): string {
  if (start === undefined && end === undefined) {
    return this.length === 0 ? "" : requireEncoding(encoding).decode(this);
  }
  const part = this.subarray(Math.max(start as number, 0), end === undefined ? end : Math.max(end, 0));
  return part.length === 0 ? "" : requireEncoding(encoding).decode(part);
}

function inspect(this: Uint8Array, _depth?: number, options?: InspectOptions, inspectValue?: Inspect): string {
  const parts = [bytes.toHex(this.subarray(0, inspectLimit.bytes)).replace(/..\B/g, "$& ")];
  const more = this.length - inspectLimit.bytes;
  if (more > 0) {
    parts[0] += ` ... ${more} more byte${more > 1 ? "s" : ""}`;
  }
  const extras = isHugeView(this) ? [] : Object.entries(Object.getOwnPropertyDescriptors(this)).slice(this.length);
  if (inspectValue && extras.length > 0) {
    const fields = Object.defineProperties({}, Object.fromEntries(extras));
    parts.push(inspectValue(fields, { ...options, breakLength: Infinity, compact: true }).slice(2, -2));
  }
  return `<${this.constructor.name} ${parts.filter(Boolean).join(", ")}>`;
}

export const methods: ThisType<Uint8Array> & Record<PropertyKey, unknown> = {
  copy(target: Uint8Array, targetStart?: number, sourceStart?: number, sourceEnd?: number): number {
    if (!ArrayBuffer.isView(target)) {
      throw invalidType("target", "an instance of Buffer or Uint8Array", target);
    }
    const offset = wholeNumber(targetStart);
    const start = wholeNumber(sourceStart);
    const end = sourceEnd === undefined ? this.length : wholeNumber(sourceEnd);
    if (offset < 0) {
      throw outOfRange("targetStart", ">= 0", offset);
    }
    if (start < 0 || start > this.length) {
      throw outOfRange("sourceStart", `>= 0 && <= ${this.length}`, start);
    }
    if (end < 0) {
      throw outOfRange("sourceEnd", ">= 0", end);
    }
    if (offset >= target.byteLength) {
      return 0;
    }
    const part = this.subarray(start, Math.min(end, start + target.byteLength - offset));
    bytesOf(target).set(part, offset);
    return part.length;
  },

  toString,

  equals(other: Uint8Array): boolean {
    validateBytes(other, "otherBuffer");
    return bytes.compare(this, other) === 0;
  },

  inspect,

  compare(
    target: Uint8Array,
    targetStart = 0,
    targetEnd = target?.length,
    sourceStart = 0,
    sourceEnd?: number,
  ): number {
    validateBytes(target, "target");
    validateInteger(targetStart, "targetStart", 0, MAX_LENGTH);
    validateInteger(targetEnd, "targetEnd", 0, target.length);
    validateInteger(sourceStart, "sourceStart", 0, MAX_LENGTH);
    validateInteger(sourceEnd === undefined ? 0 : sourceEnd, "sourceEnd", 0, this.length);
    return bytes.compare(this.subarray(sourceStart, sourceEnd), target.subarray(targetStart, targetEnd));
  },

  indexOf(value: unknown, from?: unknown, encoding?: unknown): number {
    return search(this, value, from, encoding, true);
  },

  lastIndexOf(value: unknown, from?: unknown, encoding?: unknown): number {
    return search(this, value, from, encoding, false);
  },

  includes(value: unknown, from?: unknown, encoding?: unknown): boolean {
    return search(this, value, from, encoding, true) !== -1;
  },

  fill(value: unknown, start?: unknown, end?: unknown, encoding?: unknown): Uint8Array {
    if (typeof value === "string" && (start === undefined || typeof start === "string")) {
      encoding = start;
      start = undefined;
    } else if (typeof value === "string" && typeof end === "string") {
      encoding = end;
      end = undefined;
    }
    const pattern = patternOf(value, encoding);
    if (start !== undefined) {
      validateInteger(start, "offset", 0, MAX_LENGTH);
      validateInteger(end === undefined ? 0 : end, "end", 0, this.length);
    }
    const area = start === undefined ? this : this.subarray(start, end as number);
    if (pattern.length === 0 && area.length > 0) {
      throw invalidValue("value", value);
    }
    if (pattern.length === 1) {
      fill.call(area, pattern[0] as number);
      return this;
    }
    for (let index = 0; index < area.length; index++) {
      area[index] = pattern[index % pattern.length] as number;
    }
    return this;
  },

  write(text: string, offset?: unknown, length?: unknown, encoding?: unknown): number {
    if (offset === undefined || (length === undefined && typeof offset === "string")) {
      encoding = offset;
      offset = 0;
      length = undefined;
    } else if (typeof length === "string") {
      encoding = length;
      length = undefined;
    }
    length = length === undefined ? this.length : length;
    validateInteger(offset, "offset", 0, this.length);
    validateInteger(length, "length", 0, this.length);
    const chosen = encoding ? requireEncoding(encoding) : UTF8;
    if (typeof text !== "string") {
      throw nodeError("ERR_INVALID_ARG_TYPE", "argument must be a string");
    }
    return writeText(this, text, offset, Math.min(length, this.length - offset), chosen);
  },

  toJSON(): object {
    return { type: "Buffer", data: Array.from(this) };
  },

  subarray(start?: number, end?: number): Uint8Array {
    return subarray.call(this, start, end);
  },

  slice(start?: number, end?: number): Uint8Array {
    return subarray.call(this, start, end);
  },

  swap16(): Uint8Array {
    return swap(this, 2);
  },

  swap32(): Uint8Array {
    return swap(this, 4);
  },

  swap64(): Uint8Array {
    return swap(this, 8);
  },

  toLocaleString: toString,
  [INSPECT]: inspect,
};

// Packages that parse protocols call these undocumented methods, such as `utf8Slice`, for their speed.
for (const name of ["ascii", "base64", "base64url", "latin1", "hex", "ucs2", "utf8"]) {
  methods[`${name}Slice`] = function (this: FastBuffer, start = 0, end = this.length): string {
    if (start < 0 || start > this.length || end < 0 || end > this.length) {
      throw outOfBounds();
    }
    return toString.call(this, name, start, end);
  };
  methods[`${name}Write`] = function (this: FastBuffer, text: string, offset = 0, length = this.length): number {
    if (offset < 0 || offset > this.length) {
      throw outOfBounds("offset");
    }
    return writeText(this, text, offset, Math.min(length, this.length - offset), requireEncoding(name));
  };
}
