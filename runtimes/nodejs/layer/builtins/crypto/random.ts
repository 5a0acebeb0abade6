// Randomness, which is the host's.

import { checkInteger } from "#internal/argument-checks";
import { bytesOf } from "#internal/encodings";
import { invalidType, outOfRange } from "#internal/validate";

import { natives } from "./natives";

const MAX_INT32 = 2 ** 31 - 1;
const MAX_RANDOM_VALUES_BYTES = 65536;

/** `randomInt` draws six bytes at a time. */
const DRAW_RANGE = 2 ** 48;

function draw(size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  natives.fillRandom(bytes);
  return bytes;
}

export function randomBytes(size: unknown): Buffer {
  const count = checkInteger("size", typeof size === "number" ? Math.trunc(size) : size, 0, MAX_INT32);
  return Buffer.from(draw(count).buffer);
}

/** `offset` and `size` count the target's elements. */
export function randomFillSync<Target>(target: Target, offset: unknown = 0, size?: unknown): Target {
  if (!ArrayBuffer.isView(target) && !(target instanceof ArrayBuffer)) {
    throw invalidType("buf", "an instance of ArrayBuffer or ArrayBufferView", target);
  }
  const bytes = bytesOf(target);
  const unit = (target as { BYTES_PER_ELEMENT?: number }).BYTES_PER_ELEMENT ?? 1;
  const start = checkInteger("offset", offset, 0, bytes.length / unit) * unit;
  const end = size === undefined ? bytes.length : start + checkInteger("size", size, 0, MAX_INT32) * unit;
  if (end > bytes.length) {
    throw outOfRange("size + offset", `<= ${bytes.length}`, end);
  }
  natives.fillRandom(bytes.subarray(start, end));
  return target;
}

function checkSafe(name: string, value: unknown): number {
  if (!Number.isSafeInteger(value)) {
    throw invalidType(name, "a safe integer", value);
  }
  return value as number;
}

export function randomInt(first: unknown, second?: unknown): number {
  const min = second === undefined ? 0 : checkSafe("min", first);
  const max = checkSafe("max", second ?? first);
  const range = max - min;
  if (range <= 0) {
    throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  }
  if (range >= DRAW_RANGE) {
    throw outOfRange("max - min", `<= ${DRAW_RANGE - 1}`, range);
  }
  // Rejection sampling: a draw above the last multiple of `range` would cause modulo bias.
  for (;;) {
    const drawn = draw(6).reduce((sum, byte) => sum * 256 + byte, 0);
    if (drawn < DRAW_RANGE - (DRAW_RANGE % range)) {
      return min + (drawn % range);
    }
  }
}

/** `start` is the hexadecimal digits that take the place of the first random ones. */
function uuid(version: number, start: string): string {
  const random = Array.from(draw(16), (byte) => byte.toString(16).padStart(2, "0")).join("");
  const hex = start + random.slice(start.length);
  const variant = "89ab".charAt(parseInt(hex.charAt(16), 16) % 4);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${version}${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20)}`;
}

export function randomUUID(): string {
  return uuid(4, "");
}

export function randomUUIDv7(): string {
  return uuid(7, Date.now().toString(16).padStart(12, "0"));
}

export function getRandomValues<Target>(target: Target): Target {
  const tag = ArrayBuffer.isView(target) ? String(Reflect.get(target, Symbol.toStringTag)) : "";
  if (!/int/i.test(tag)) {
    throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
  }
  if ((target as Uint8Array).byteLength > MAX_RANDOM_VALUES_BYTES) {
    throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
  }
  return randomFillSync(target);
}
