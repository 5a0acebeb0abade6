import { codedError, defer } from "#core";
import { checkCallback, checkInteger } from "#internal/argument-checks";
import { bytesOf } from "#internal/encodings";
import { invalidType, invalidValue } from "#internal/validate";
import { refusals, words } from "#internal/placeholders";

import { HASH_NAMES } from "./crypto/algorithms";
import { constants } from "./crypto/constants";
import { hkdfSync, pbkdf2Sync, scryptSync } from "./crypto/derivation";
import { hash, Hash, Hmac } from "./crypto/hashes";
import { createSecretKey, KeyObject } from "./crypto/keys";
import { getRandomValues, randomBytes, randomFillSync, randomInt, randomUUID, randomUUIDv7 } from "./crypto/random";
import { subtle, webcrypto } from "./crypto/web";

/** Ciphers, signatures, asymmetric keys and certificates. */
const MISSING = `
  argon2 argon2Sync Certificate checkPrime checkPrimeSync Cipheriv createCipheriv createDecipheriv createDiffieHellman
  createDiffieHellmanGroup createECDH createPrivateKey createPublicKey createSign createVerify decapsulate Decipheriv
  DiffieHellman diffieHellman DiffieHellmanGroup ECDH encapsulate generateKeyPair generateKeyPairSync generatePrime
  generatePrimeSync getCipherInfo getCiphers getCurves getDiffieHellman privateDecrypt privateEncrypt publicDecrypt
  publicEncrypt secureHeapUsed setEngine setFips Sign sign Verify verify X509Certificate
`;

type Work = (...args: never[]) => unknown;

function withCallback(work: Work): (...args: unknown[]) => void {
  return (...args) => {
    const callback = checkCallback(args.pop());
    const result = work(...(args as never[]));
    defer(() => callback(null, result));
  };
}

function withOptionalCallback(work: Work): (...args: unknown[]) => unknown {
  return (...args) => (typeof args.at(-1) === "function" ? withCallback(work)(...args) : work(...(args as never[])));
}

function checkBuffer(name: string, source: unknown): Uint8Array {
  if (!ArrayBuffer.isView(source) && !(source instanceof ArrayBuffer)) {
    throw invalidType(name, "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", source);
  }
  return bytesOf(source);
}

function timingSafeEqual(first: unknown, second: unknown): boolean {
  const one = checkBuffer("buf1", first);
  const other = checkBuffer("buf2", second);
  if (one.length !== other.length) {
    throw codedError("ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length", RangeError);
  }
  return one.reduce((differences, byte, index) => differences | (byte ^ (other[index] as number)), 0) === 0;
}

function generateKeySync(type: unknown, options?: { length?: unknown }): KeyObject {
  if (type !== "hmac" && type !== "aes") {
    throw invalidValue("type", type, "must be a supported key type");
  }
  if (type === "aes" && ![128, 192, 256].includes(options?.length as number)) {
    throw invalidValue("options.length", options?.length, "must be one of: 128, 192, 256");
  }
  return createSecretKey(randomBytes(checkInteger("options.length", options?.length, 8, 2 ** 31 - 1) >> 3));
}

const crypto = {
  ...refusals("crypto", MISSING, "use a provider, such as `@pulumi/tls`, or run this program with `runtime: nodejs`"),
  createHash: (...args: ConstructorParameters<typeof Hash>) => new Hash(...args),
  createHmac: (...args: ConstructorParameters<typeof Hmac>) => new Hmac(...args),
  createSecretKey,
  generateKey: withCallback(generateKeySync),
  generateKeySync,
  getFips: () => 0,
  getHashes: () => words(HASH_NAMES),
  getRandomValues,
  hash,
  hkdf: withCallback(hkdfSync),
  hkdfSync,
  pbkdf2: withCallback(pbkdf2Sync),
  pbkdf2Sync,
  randomBytes: withOptionalCallback(randomBytes),
  randomFill: withCallback(randomFillSync),
  randomFillSync,
  randomInt: withOptionalCallback(randomInt),
  randomUUID,
  randomUUIDv7,
  scrypt: withCallback(scryptSync),
  scryptSync,
  timingSafeEqual,
  Hash,
  Hmac,
  KeyObject,
  constants,
  subtle,
  webcrypto,
};

for (const alias of ["prng", "pseudoRandomBytes", "rng"]) {
  Object.defineProperty(crypto, alias, { value: crypto.randomBytes, writable: true, configurable: true });
}

export default crypto;
