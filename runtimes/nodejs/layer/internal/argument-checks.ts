// Checks that return their argument in the form that the natives take.

import { bytesOf } from "#internal/encodings";
import { AbortError, invalidType, validateFunction, validateInteger, validateString } from "#internal/validate";

export type Callback = (error: Error | null, ...results: unknown[]) => void;

export function checkString(name: string, value: unknown): string {
  validateString(value, name);
  return value;
}

export function checkInteger(name: string, value: unknown, min = 0, max = Number.MAX_SAFE_INTEGER): number {
  validateInteger(value, name, min, max);
  return value;
}

export function checkCallback(value: unknown, name = "callback"): Callback {
  validateFunction(value, name);
  return value;
}

export function checkNotAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) {
    throw new AbortError(signal);
  }
}

/** A `Buffer` over the same memory, without a copy. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function isUtf8(encoding: unknown): boolean {
  return encoding === "utf8" || encoding === "utf-8";
}

/** A string or a view, as the natives take it. Text stays text if it is to be UTF-8, so that `buffer` is not loaded. */
export function checkData(name: string, data: unknown, encoding?: string | null): string | Uint8Array {
  if (typeof data === "string") {
    return !encoding || isUtf8(encoding) ? data : Buffer.from(data, encoding as BufferEncoding);
  }
  if (!ArrayBuffer.isView(data)) {
    throw invalidType(name, "of type string or an instance of Buffer, TypedArray, or DataView", data);
  }
  return bytesOf(data);
}
