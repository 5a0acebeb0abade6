import { internal, unsupported } from "#core";
import { bytes, bytesOf, encodingNamed, isAnyArrayBuffer } from "#internal/encodings";
import { defineLazy } from "#internal/lazy";
import { invalidType, nodeError, validateNumber } from "#internal/validate";
import { allocate, Buffer, FastBuffer, MAX_LENGTH, statics, validateBytes } from "./buffer/create";
import { inspectLimit, methods } from "./buffer/methods";
import { numberMethods } from "./buffer/numbers";

const MAX_STRING_LENGTH = 536870888;

// The bundler renames a function that has the name of a global.
Object.defineProperty(Buffer, "name", { value: "Buffer" });
Object.defineProperty(Buffer, Symbol.species, { value: FastBuffer, configurable: true });
Object.setPrototypeOf(Object.assign(Buffer, statics), Uint8Array);
Buffer.prototype = Object.assign(FastBuffer.prototype, { constructor: Buffer }, numberMethods, methods);
Object.defineProperties(Buffer.prototype, {
  parent: {
    enumerable: true,
    get(this: Uint8Array): unknown {
      return this instanceof Buffer ? this.buffer : undefined;
    },
  },
  offset: {
    enumerable: true,
    get(this: Uint8Array): unknown {
      return this instanceof Buffer ? this.byteOffset : undefined;
    },
  },
});

function SlowBuffer(size: number): Uint8Array {
  return allocate(size);
}

function checkedBytes(input: unknown): Uint8Array {
  if (!isAnyArrayBuffer(input) && (!ArrayBuffer.isView(input) || input instanceof DataView)) {
    throw invalidType("input", "an instance of ArrayBuffer, Buffer, or TypedArray", input);
  }
  return bytesOf(input);
}

function transcode(source: Uint8Array, from: string, to: string): Uint8Array {
  validateBytes(source, "source");
  const limits: Record<string, RegExp | null> = {
    ascii: /[^\0-\x7f]/gu,
    latin1: /[^\0-\xff]/gu,
    utf8: null,
    utf16le: null,
  };
  const decoder = encodingNamed(from);
  const encoder = encodingNamed(to);
  if (!decoder || !encoder || !(decoder.name in limits) || !(encoder.name in limits)) {
    throw nodeError("U_ILLEGAL_ARGUMENT_ERROR", "Unable to transcode Buffer [U_ILLEGAL_ARGUMENT_ERROR]", Error);
  }
  const text = decoder.decode(source);
  if (!text.isWellFormed() || bytes.compare(decoder.encode(text), source) !== 0) {
    throw unsupported("`buffer.transcode` of invalid text");
  }
  const beyond = limits[encoder.name];
  return new FastBuffer(encoder.encode(beyond ? text.replace(beyond, "?") : text));
}

const blobs = (): typeof import("#internal/blob") => internal("blob");

const buffer = {
  Buffer,
  SlowBuffer,
  transcode,
  isUtf8: (input: unknown): boolean => bytes.isUtf8(checkedBytes(input)),
  isAscii: (input: unknown): boolean => bytes.isAscii(checkedBytes(input)),
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  btoa,
  atob,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },

  get INSPECT_MAX_BYTES(): number {
    return inspectLimit.bytes;
  },

  set INSPECT_MAX_BYTES(limit: number) {
    validateNumber(limit, "INSPECT_MAX_BYTES", 0);
    inspectLimit.bytes = limit;
  },
};

for (const name of ["Blob", "resolveObjectURL", "File"] as const) {
  defineLazy(buffer, name, () => blobs()[name]);
}

export default buffer;
