// Secret keys. There are no asymmetric ones.

import { bytesOf } from "#internal/encodings";
import { invalidType, invalidValue } from "#internal/validate";

let secretOf: (key: KeyObject) => Uint8Array;

export class KeyObject {
  readonly #bytes: Uint8Array;

  static {
    secretOf = (key) => key.#bytes;
  }

  constructor(type: unknown, bytes: unknown) {
    if (type !== "secret" || !(bytes instanceof Uint8Array)) {
      throw invalidValue("type", type);
    }
    this.#bytes = Uint8Array.from(bytes);
  }

  get type(): string {
    return "secret";
  }

  get symmetricKeySize(): number {
    return this.#bytes.length;
  }

  get [Symbol.toStringTag](): string {
    return "KeyObject";
  }

  export(options?: { format?: string }): Buffer | object {
    const bytes = Buffer.from(this.#bytes);
    return options?.format === "jwk" ? { kty: "oct", k: bytes.toString("base64url") } : bytes;
  }

  equals(other: unknown): boolean {
    if (!(other instanceof KeyObject)) {
      throw invalidType("otherKeyObject", "an instance of KeyObject", other);
    }
    return Buffer.compare(this.#bytes, other.#bytes) === 0;
  }
}

export function checkBytes(name: string, source: unknown, encoding?: BufferEncoding): Uint8Array {
  if (typeof source === "string") {
    return Buffer.from(source, encoding);
  }
  if (!ArrayBuffer.isView(source) && !(source instanceof ArrayBuffer)) {
    throw invalidType(name, "of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView", source);
  }
  return bytesOf(source);
}

export function checkKey(name: string, key: unknown, encoding?: BufferEncoding): Uint8Array {
  return key instanceof KeyObject ? secretOf(key) : checkBytes(name, key, encoding);
}

export function createSecretKey(key: unknown, encoding?: BufferEncoding): KeyObject {
  return new KeyObject("secret", checkBytes("key", key, encoding));
}
