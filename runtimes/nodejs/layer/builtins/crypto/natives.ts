// The natives in `engine/src/natives/crypto.rs`.

import { nativeGroup } from "#core";

export interface Hasher {
  /** A string stands for its UTF-8. */
  update(data: string | Uint8Array): void;
  /** The hasher can be updated afterwards. */
  digest(): Uint8Array;
  copy(): Hasher;
}

interface Natives {
  /** With a key, it is an HMAC. */
  hasher(algorithm: string, key: Uint8Array | undefined): Hasher;
  pbkdf2(algorithm: string, password: Uint8Array, salt: Uint8Array, rounds: number, size: number): Uint8Array;
  /** Returns `undefined` if a parameter is out of range. */
  scrypt(
    password: Uint8Array,
    salt: Uint8Array,
    logCost: number,
    blockSize: number,
    lanes: number,
    size: number,
  ): Uint8Array | undefined;
  fillRandom(target: Uint8Array): void;
}

export const natives = nativeGroup<Natives>("crypto");
