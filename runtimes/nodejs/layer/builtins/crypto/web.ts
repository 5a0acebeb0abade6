// The Web Crypto API, of which only digests and randomness are there.

import { defer } from "#core";
import { bytesOf } from "#internal/encodings";
import { invalidType } from "#internal/validate";
import { refusals } from "#internal/placeholders";

import { findHash } from "./algorithms";
import { natives } from "./natives";
import { getRandomValues, randomUUID } from "./random";

const MISSING = `
  decapsulateBits decapsulateKey decrypt deriveBits deriveKey encapsulateBits encapsulateKey encrypt exportKey
  generateKey getPublicKey importKey sign unwrapKey verify wrapKey
`;

class SubtleCrypto {
  async digest(algorithm: string | { name: string }, data: unknown): Promise<ArrayBuffer> {
    const name = String(typeof algorithm === "object" ? algorithm.name : algorithm);
    if (!ArrayBuffer.isView(data) && !(data instanceof ArrayBuffer)) {
      throw invalidType("data", "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", data);
    }
    if (!/^SHA(-1|3?-(256|384|512))$/i.test(name)) {
      throw new DOMException("Unrecognized algorithm name", "NotSupportedError");
    }
    const hasher = natives.hasher(findHash(name) as string, undefined);
    hasher.update(bytesOf(data));
    await new Promise<void>((resolve) => defer(resolve));
    return hasher.digest().buffer as ArrayBuffer;
  }
}
Object.assign(SubtleCrypto.prototype, refusals("crypto.subtle", MISSING));

export const subtle = new SubtleCrypto();

class Crypto {
  get subtle(): SubtleCrypto {
    return subtle;
  }
}
Object.assign(Crypto.prototype, { getRandomValues, randomUUID });

export const webcrypto = new Crypto();
