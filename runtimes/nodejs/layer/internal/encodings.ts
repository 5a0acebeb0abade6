// Node's encodings of strings.

import { nativeGroup } from "#core";

type Encode = (text: string) => Uint8Array<ArrayBuffer>;
type Decode = (bytes: Uint8Array) => string;

/** The functions of `engine/src/natives/bytes.rs`. */
interface ByteNatives
  extends
    Record<`from${"Utf8" | "Utf16" | "Latin1" | "Base64" | "Hex"}`, Encode>,
    Record<`to${"Utf8" | "Utf16" | "Latin1" | "Ascii" | "Base64" | "Base64Url" | "Hex"}`, Decode> {
  utf8Length(text: string): number;
  isUtf8(bytes: Uint8Array): boolean;
  isAscii(bytes: Uint8Array): boolean;
  compare(left: Uint8Array, right: Uint8Array): number;
  find(haystack: Uint8Array, needle: Uint8Array, isForward: boolean): number;
}

export interface Encoding {
  name: string;
  encode: Encode;
  decode: Decode;
}

export const bytes = nativeGroup<ByteNatives>("bytes");

export const UTF8: Encoding = { name: "utf8", encode: bytes.fromUtf8, decode: bytes.toUtf8 };
export const UTF16: Encoding = { name: "utf16le", encode: bytes.fromUtf16, decode: bytes.toUtf16 };
const LATIN1: Encoding = { name: "latin1", encode: bytes.fromLatin1, decode: bytes.toLatin1 };

const encodings = new Map<string, Encoding>([
  ["utf8", UTF8],
  ["utf-8", UTF8],
  ["utf16le", UTF16],
  ["utf-16le", UTF16],
  ["ucs2", UTF16],
  ["ucs-2", UTF16],
  ["latin1", LATIN1],
  ["binary", LATIN1],
  ["ascii", { name: "ascii", encode: bytes.fromLatin1, decode: bytes.toAscii }],
  ["base64", { name: "base64", encode: bytes.fromBase64, decode: bytes.toBase64 }],
  ["base64url", { name: "base64url", encode: bytes.fromBase64, decode: bytes.toBase64Url }],
  ["hex", { name: "hex", encode: bytes.fromHex, decode: bytes.toHex }],
]);

export function encodingNamed(name: unknown): Encoding | undefined {
  return encodings.get(name as string) ?? encodings.get(`${name}`.toLowerCase());
}

/** The bytes of a view or a buffer, without a copy. */
export function bytesOf(source: ArrayBufferView | ArrayBufferLike): Uint8Array {
  if (source instanceof Uint8Array) {
    return source;
  }
  return ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
}

/** Listing the keys of such a view would make a string for each item, so its other properties are not shown. */
export const isHugeView = (value: object): boolean => ArrayBuffer.isView(value) && value.byteLength > 1 << 16;

export const isAnyArrayBuffer = (value: unknown): value is ArrayBuffer =>
  value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;

/** How many bytes at the end are the start of a UTF-8 sequence that lacks its last byte. */
export function incompleteUtf8(input: Uint8Array): number {
  for (let count = 1; count <= 3 && count <= input.length; count++) {
    const byte = input[input.length - count] as number;
    if ((byte & 0xc0) !== 0x80) {
      const length = Math.clz32(~byte << 24);
      return length <= 4 && count < length ? count : 0;
    }
  }
  return 0;
}

export function joinBytes(first: Uint8Array, second: Uint8Array): Uint8Array {
  if (first.length === 0) {
    return second;
  }
  const joined = new Uint8Array(first.length + second.length);
  joined.set(first);
  joined.set(second, first.length);
  return joined;
}

/** The longest start of encoded text that has whole characters and fits in `room` bytes. */
export function fitting(encoded: Uint8Array, room: number, encoding: Encoding): Uint8Array {
  if (encoded.length <= room) {
    return encoded;
  }
  const start = encoded.subarray(0, encoding === UTF16 ? room & ~1 : room);
  return encoding === UTF8 ? start.subarray(0, room - incompleteUtf8(start)) : start;
}
