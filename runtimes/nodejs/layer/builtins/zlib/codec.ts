// One compression or decompression, in any of zlib's formats.

import type { ZlibOptions } from "node:zlib";

import { bytesOf } from "#internal/encodings";
import { invalidType, outOfRange } from "#internal/validate";

import { constants } from "./constants";
import { natives, type ZlibStream } from "./natives";

const { Z_BUF_ERROR, Z_DATA_ERROR, Z_FINISH, Z_NEED_DICT, Z_OK, Z_STREAM_END } = constants;

export const FORMATS = ["Deflate", "DeflateRaw", "Gunzip", "Gzip", "Inflate", "InflateRaw", "Unzip"] as const;
export type Format = (typeof FORMATS)[number];

const STATUS_NAMES = [
  "Z_OK",
  "Z_STREAM_END",
  "Z_NEED_DICT",
  "Z_ERRNO",
  "Z_STREAM_ERROR",
  "Z_DATA_ERROR",
  "Z_MEM_ERROR",
  "Z_BUF_ERROR",
  "Z_VERSION_ERROR",
] as const;

/** Each status by its name, and each name by its status. */
export const codes = Object.freeze(
  Object.fromEntries([
    ...STATUS_NAMES.map((name) => [name, constants[name]]),
    ...STATUS_NAMES.map((name) => [constants[name], name]),
  ]),
);

const GZIP_FIRST_BYTE = 0x1f;

/** A gzip header names the system that wrote it. The engine's zlib says Unix, and Node's on macOS does not. */
const GZIP_SYSTEM_OFFSET = 9;
const GZIP_SYSTEM_MACOS = 19;

export function checkOption(
  options: ZlibOptions,
  name: keyof ZlibOptions,
  min: number,
  max: number,
  fallback: number,
): number {
  const value = options[name];
  if (value === undefined || Number.isNaN(value)) {
    return fallback;
  }
  if (typeof value !== "number") {
    throw invalidType(`options.${name}`, "of type number", value);
  }
  if (value < min || value > max) {
    throw outOfRange(`options.${name}`, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  }
  return value;
}

function start(format: Format, options: ZlibOptions): ZlibStream {
  const readsHeader = format === "Inflate" || format === "Gunzip" || format === "Unzip";
  // With zero, the header gives the size of the window.
  const bits =
    readsHeader && !options.windowBits ? 0 : checkOption(options, "windowBits", format === "Gzip" ? 9 : 8, 15, 15);
  const level = checkOption(options, "level", -1, 9, -1);
  const memory = checkOption(options, "memLevel", 1, 9, 8);
  const strategy = checkOption(options, "strategy", 0, 4, 0);
  switch (format) {
    case "Deflate":
      return natives.deflater(level, bits, memory, strategy);
    case "DeflateRaw":
      return natives.deflater(level, -Math.max(bits, 9), memory, strategy);
    case "Gzip":
      return natives.deflater(level, bits + 16, memory, strategy);
    case "Inflate":
      return natives.inflater(bits);
    case "InflateRaw":
      return natives.inflater(-bits);
    case "Gunzip":
      return natives.inflater(bits + 16);
    case "Unzip":
      return natives.inflater(bits + 32);
  }
}

function zlibError(status: number, message: string): Error {
  return Object.assign(new Error(message), { errno: status, code: codes[status] });
}

export class Codec {
  bytesRead = 0;
  /** Whether the compressed data has ended before the input. */
  hasTrailingInput = false;
  readonly #format: Format;
  readonly #stream: ZlibStream;
  readonly #dictionary: Uint8Array | undefined;
  readonly #chunkSize: number;
  /** What is left of the current chunk. At level 0 its size decides where blocks end, so it is used up as Node's is. */
  #outputBuffer: Buffer;
  #isGzip: boolean;
  #bytesWritten = 0;

  constructor(format: Format, options: ZlibOptions) {
    this.#format = format;
    this.#isGzip = format === "Gunzip";
    this.#chunkSize = checkOption(options, "chunkSize", 64, Infinity, constants.Z_DEFAULT_CHUNK);
    this.#outputBuffer = Buffer.alloc(0);
    this.#dictionary = options.dictionary && bytesOf(options.dictionary);
    this.#stream = start(format, options);
    this.#presetDictionary();
  }

  #presetDictionary(): void {
    if (this.#dictionary && (this.#format.startsWith("Deflate") || this.#format === "InflateRaw")) {
      this.#stream.setDictionary(this.#dictionary);
    }
  }

  reset(): void {
    this.#stream.reset();
    this.#presetDictionary();
  }

  close(): void {
    this.#stream.close();
  }

  *process(input: Uint8Array, flush: number): Generator<Buffer> {
    this.#isGzip ||= this.#format === "Unzip" && this.bytesRead === 0 && input[0] === GZIP_FIRST_BYTE;
    for (;;) {
      if (this.#outputBuffer.length === 0) {
        this.#outputBuffer = Buffer.allocUnsafeSlow(this.#chunkSize);
      }
      const [status, read, written, message] = this.#stream.run(flush, input, this.#outputBuffer);
      input = input.subarray(read);
      this.bytesRead += read;
      const isFull = written === this.#outputBuffer.length;
      if (status === Z_NEED_DICT) {
        this.#supplyDictionary();
        continue;
      }
      if (status !== Z_OK && status !== Z_BUF_ERROR && status !== Z_STREAM_END) {
        throw zlibError(status, message ?? "zlib error");
      }
      if (status !== Z_STREAM_END && flush === Z_FINISH && !isFull) {
        throw zlibError(Z_BUF_ERROR, "unexpected end of file");
      }
      if (written > 0) {
        yield this.#take(written);
      }
      // A gzip file may have several members, and may be padded with zeros.
      if (status === Z_STREAM_END && this.#isGzip && input[0]) {
        this.reset();
      } else if (!isFull) {
        this.hasTrailingInput = input.length > 0;
        return;
      }
    }
  }

  #supplyDictionary(): void {
    if (!this.#dictionary || this.#stream.setDictionary(this.#dictionary) === Z_DATA_ERROR) {
      throw zlibError(Z_NEED_DICT, this.#dictionary ? "Bad dictionary" : "Missing dictionary");
    }
  }

  #take(size: number): Buffer {
    const output = this.#outputBuffer.subarray(0, size);
    this.#outputBuffer = this.#outputBuffer.subarray(size);
    if (this.#format === "Gzip" && this.#bytesWritten === 0 && process.platform === "darwin") {
      output[GZIP_SYSTEM_OFFSET] = GZIP_SYSTEM_MACOS;
    }
    this.#bytesWritten += size;
    return output;
  }
}
