// Key derivation.

import { codedError } from "#core";
import { asBuffer, checkInteger } from "#internal/argument-checks";

import { checkDigest } from "./hashes";
import { checkBytes, checkKey } from "./keys";
import { natives } from "./natives";

const MAX_INT32 = 2 ** 31 - 1;
const MAX_HKDF_BLOCKS = 255;
const MAX_HKDF_INFO_BYTES = 1024;

export function pbkdf2Sync(
  password: unknown,
  salt: unknown,
  iterations: unknown,
  length: unknown,
  digest: unknown,
): Buffer {
  const algorithm = checkDigest("digest", digest);
  const rounds = checkInteger("iterations", iterations, 1, MAX_INT32);
  const size = checkInteger("keylen", length, 0, MAX_INT32);
  return asBuffer(natives.pbkdf2(algorithm, checkBytes("password", password), checkBytes("salt", salt), rounds, size));
}

/** HKDF, as RFC 5869 defines it. */
export function hkdfSync(digest: unknown, key: unknown, salt: unknown, info: unknown, length: unknown): ArrayBuffer {
  const algorithm = checkDigest("digest", digest);
  const context = checkBytes("info", info);
  checkInteger("info", context.length, 0, MAX_HKDF_INFO_BYTES);
  const size = checkInteger("length", length);
  const extraction = natives.hasher(algorithm, checkBytes("salt", salt));
  extraction.update(checkKey("ikm", key));
  const secret = extraction.digest();
  if (size > secret.length * MAX_HKDF_BLOCKS) {
    throw codedError("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length", RangeError);
  }
  const output = new Uint8Array(size);
  let block: Uint8Array = new Uint8Array();
  for (let offset = 0; offset < size; offset += secret.length) {
    const expansion = natives.hasher(algorithm, secret);
    expansion.update(block);
    expansion.update(context);
    expansion.update(Uint8Array.of(offset / secret.length + 1));
    block = expansion.digest();
    output.set(block.subarray(0, size - offset), offset);
  }
  return output.buffer;
}

export function scryptSync(
  password: unknown,
  salt: unknown,
  length: unknown,
  options: Record<string, unknown> = {},
): Buffer {
  const size = checkInteger("keylen", length, 0, MAX_INT32);
  const option = (name: string, alias: string, fallback: number): number => {
    if (name !== alias && options[name] !== undefined && options[alias] !== undefined) {
      throw codedError(
        "ERR_INCOMPATIBLE_OPTION_PAIR",
        `Option "${name}" cannot be used in combination with option "${alias}"`,
        TypeError,
      );
    }
    return checkInteger(name, options[name] ?? options[alias] ?? 0) || fallback;
  };
  const cost = option("N", "cost", 16384);
  const blockSize = option("r", "blockSize", 8);
  const lanes = option("p", "parallelization", 1);
  const logCost = Math.round(Math.log2(cost));
  const fits = 128 * blockSize * (cost + 2 + lanes) <= option("maxmem", "maxmem", 32 << 20);
  const isValid = fits && logCost > 0 && logCost < 16 * blockSize && 2 ** logCost === cost;
  const key =
    isValid &&
    natives.scrypt(checkBytes("password", password), checkBytes("salt", salt), logCost, blockSize, lanes, size);
  if (!key) {
    throw codedError("ERR_CRYPTO_INVALID_SCRYPT_PARAMS", "Invalid scrypt params", RangeError);
  }
  return asBuffer(key);
}
