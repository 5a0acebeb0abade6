import type { ZlibOptions } from "node:zlib";

import { codedError, defer, unsupported } from "#core";
import { checkCallback, checkData, checkInteger } from "#internal/argument-checks";
import { bytesOf } from "#internal/encodings";
import { lazyClass, refusals } from "#internal/placeholders";
import { invalidType } from "#internal/validate";

import { checkOption, Codec, codes, FORMATS, type Format } from "./zlib/codec";
import { constants } from "./zlib/constants";
import { natives } from "./zlib/natives";
import { streamClass } from "./zlib/streams";

const MISSING = `
  BrotliCompress brotliCompress brotliCompressSync BrotliDecompress brotliDecompress brotliDecompressSync
  createBrotliCompress createBrotliDecompress createZstdCompress createZstdDecompress ZstdCompress zstdCompress
  zstdCompressSync ZstdDecompress zstdDecompress zstdDecompressSync
`;

function checkInput(input: unknown): Uint8Array {
  if (typeof input === "string") {
    return Buffer.from(input);
  }
  if (!ArrayBuffer.isView(input) && !(input instanceof ArrayBuffer)) {
    throw invalidType("buffer", "of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer", input);
  }
  return bytesOf(input);
}

/** Checks the arguments, and returns the work. The callback form gives zlib its input before it says that it has ended. */
function prepare(format: Format, input: unknown, options: ZlibOptions, isCallbackForm: boolean): () => Buffer {
  if (options.info) {
    throw unsupported("the option `info` of `zlib`");
  }
  const bytes = checkInput(input);
  const finish = checkOption(options, "finishFlush", constants.Z_NO_FLUSH, constants.Z_BLOCK, constants.Z_FINISH);
  const flush = isCallbackForm
    ? checkOption(options, "flush", constants.Z_NO_FLUSH, constants.Z_BLOCK, constants.Z_NO_FLUSH)
    : undefined;
  const limit = checkOption(options, "maxOutputLength", 1, Number.MAX_SAFE_INTEGER, Infinity);
  const codec = new Codec(format, options);
  function* outputs(): Generator<Buffer> {
    if (flush !== undefined) {
      yield* codec.process(bytes, flush);
    }
    yield* codec.process(flush === undefined ? bytes : new Uint8Array(), finish);
  }
  return () => {
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      for (const chunk of outputs()) {
        chunks.push(chunk);
        size += chunk.length;
        if (size > limit) {
          throw codedError("ERR_BUFFER_TOO_LARGE", `Cannot create a Buffer larger than ${limit} bytes`, RangeError);
        }
      }
    } finally {
      codec.close();
    }
    return Buffer.concat(chunks, size);
  };
}

const zlib: Record<string, unknown> = {
  ...refusals("zlib", MISSING, "use gzip, or run this program with `runtime: nodejs`"),
  crc32: (data: unknown, start: unknown = 0) =>
    natives.crc32(checkData("data", data), checkInteger("value", start, 0, 2 ** 32 - 1)),
  constants,
  codes,
};

for (const format of FORMATS) {
  const name = format.charAt(0).toLowerCase() + format.slice(1);
  const Stream = lazyClass(() => streamClass(format));
  zlib[format] = Stream;
  zlib[`create${format}`] = (options?: ZlibOptions) => new Stream(options ?? {});
  zlib[`${name}Sync`] = (input: unknown, options?: ZlibOptions) => prepare(format, input, options ?? {}, false)();
  zlib[name] = (input: unknown, ...rest: unknown[]) => {
    const callback = checkCallback(rest.pop());
    const work = prepare(format, input, rest[0] ?? {}, true);
    try {
      const output = work();
      defer(() => callback(null, output));
    } catch (error) {
      defer(() => callback(error as Error));
    }
  };
}

// Older programs read the constants from the module itself.
for (const [name, value] of Object.entries(constants)) {
  Object.defineProperty(zlib, name, { value });
}

export default zlib;
