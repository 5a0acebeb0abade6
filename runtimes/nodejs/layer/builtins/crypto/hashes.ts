// `Hash` and `Hmac`. Each is a `Transform`, but `stream` is loaded only for one that is used as such.

import type { Transform, TransformOptions } from "node:stream";

import { builtin, codedError } from "#core";
import { asBuffer, checkData, checkString } from "#internal/argument-checks";
import { invalidValue } from "#internal/validate";
import { extendLazily } from "#internal/placeholders";

import { findHash } from "./algorithms";
import { checkKey } from "./keys";
import { natives, type Hasher } from "./natives";

type Options = TransformOptions & { outputLength?: number };

const transform = (): typeof Transform => builtin("stream").Transform as typeof Transform;

/** As in Node, an unknown encoding gives a `Buffer`. */
function encode(digest: Uint8Array, encoding: unknown): string | Buffer {
  const buffer = asBuffer(digest);
  return Buffer.isEncoding(encoding as string) ? buffer.toString(encoding as BufferEncoding) : buffer;
}

function finalized(): Error {
  return codedError("ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
}

let hasherOf: (digester: Digester) => Hasher;

class Digester {
  readonly #hasher: Hasher;
  readonly #options: Options | undefined;
  #isFinal = false;
  #isStream = false;

  static {
    hasherOf = (digester) => {
      if (digester.#isFinal) {
        throw finalized();
      }
      return digester.#hasher;
    };
    extendLazily(this, transform, (instance) => {
      if (#isStream in instance && !instance.#isStream) {
        instance.#isStream = true;
        Reflect.apply(transform(), instance, [instance.#options]);
      }
    });
  }

  constructor(hasher: Hasher, options: Options | undefined) {
    this.#hasher = hasher;
    this.#options = options;
  }

  update(data: unknown, encoding?: string): this {
    const hasher = hasherOf(this);
    if (encoding === "hex" && typeof data === "string" && data.length % 2 === 1) {
      throw invalidValue("encoding", encoding, `is invalid for data of length ${data.length}`);
    }
    const isKnown = typeof data === "string" && encoding !== undefined && Buffer.isEncoding(encoding);
    hasher.update(checkData("data", data, isKnown ? encoding : undefined));
    return this;
  }

  digest(encoding?: unknown): string | Buffer {
    if (this.#isFinal && this instanceof Hmac) {
      return encode(new Uint8Array(), encoding);
    }
    const digest = hasherOf(this).digest();
    this.#isFinal = true;
    return encode(digest, encoding);
  }

  _transform(chunk: unknown, encoding: string, done: () => void): void {
    this.update(chunk, encoding);
    done();
  }

  _flush(done: () => void): void {
    (this as unknown as Transform).push(asBuffer(this.#hasher.digest()));
    done();
  }
}

function startHash(algorithm: unknown): Hasher {
  const name = findHash(checkString("algorithm", algorithm));
  if (!name) {
    throw new Error("Digest method not supported");
  }
  return natives.hasher(name, undefined);
}

function checkLength(hasher: Hasher, length: number | undefined): Hasher {
  if (length !== undefined && length !== hasher.digest().length) {
    throw codedError("ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH", `This hash has no output of ${length} bytes`);
  }
  return hasher;
}

export function checkDigest(name: string, digest: unknown): string {
  const found = findHash(checkString(name, digest));
  if (!found) {
    throw codedError("ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${digest}`, TypeError);
  }
  return found;
}

export class Hash extends Digester {
  constructor(algorithm: unknown, options?: Options) {
    const isCopy = typeof algorithm === "object" && algorithm instanceof Hash;
    super(checkLength(isCopy ? hasherOf(algorithm).copy() : startHash(algorithm), options?.outputLength), options);
  }

  copy(options?: Options): Hash {
    return new Hash(this, options);
  }
}

export class Hmac extends Digester {
  constructor(algorithm: unknown, key: unknown, options?: Options) {
    super(natives.hasher(checkDigest("hmac", algorithm), checkKey("key", key, options?.encoding)), options);
  }
}

export function hash(
  algorithm: unknown,
  input: unknown,
  output?: string | { outputEncoding?: string; outputLength?: number },
): string | Buffer {
  const options = typeof output === "object" ? output : { outputEncoding: output };
  const encoding = options.outputEncoding ?? "hex";
  if (encoding !== "buffer" && !Buffer.isEncoding(encoding)) {
    throw invalidValue("outputEncoding", encoding);
  }
  if (!findHash(checkString("algorithm", algorithm))) {
    throw codedError("ERR_OSSL_EVP_UNSUPPORTED", `Digest method ${algorithm} is not supported`);
  }
  const hasher = checkLength(startHash(algorithm), options.outputLength);
  hasher.update(checkData("input", input));
  return encode(hasher.digest(), encoding);
}
