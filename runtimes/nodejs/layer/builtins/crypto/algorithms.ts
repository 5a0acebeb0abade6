// The names of hashes.

import { unsupported } from "#core";
import { words } from "#internal/placeholders";

/** OpenSSL's names for the hashes that the engine has. */
export const HASH_NAMES = `
  RSA-MD5 RSA-RIPEMD160 RSA-SHA1 RSA-SHA1-2 RSA-SHA224 RSA-SHA256 RSA-SHA3-224 RSA-SHA3-256 RSA-SHA3-384 RSA-SHA3-512
  RSA-SHA384 RSA-SHA512 RSA-SHA512/224 RSA-SHA512/256 id-rsassa-pkcs1-v1_5-with-sha3-224
  id-rsassa-pkcs1-v1_5-with-sha3-256 id-rsassa-pkcs1-v1_5-with-sha3-384 id-rsassa-pkcs1-v1_5-with-sha3-512 md5
  md5WithRSAEncryption ripemd ripemd160 ripemd160WithRSA rmd160 sha1 sha1WithRSAEncryption sha224
  sha224WithRSAEncryption sha256 sha256WithRSAEncryption sha3-224 sha3-256 sha3-384 sha3-512 sha384
  sha384WithRSAEncryption sha512 sha512-224 sha512-224WithRSAEncryption sha512-256 sha512-256WithRSAEncryption
  sha512WithRSAEncryption ssl3-md5 ssl3-sha1
`;

const ENGINE_NAMES = new Set(
  words("md5 ripemd160 sha1 sha224 sha256 sha384 sha512 sha512-224 sha512-256 sha3-224 sha3-256 sha3-384 sha3-512"),
);

/** The engine's name for a hash, or `undefined` if Node has no such hash either. */
export function findHash(name: string): string | undefined {
  if (ENGINE_NAMES.has(name)) {
    return name;
  }
  const plain = name
    .toLowerCase()
    .replace(/^(rsa-|ssl3-|id-rsassa-pkcs1-v1_5-with-)|withrsa(encryption)?$/g, "")
    .replace(/^sha2?-/, "sha")
    .replace(/^(ripemd(-160)?|rmd160)$/, "ripemd160")
    .replace("sha1-2", "sha1")
    .replace("/", "-");
  if (/^(blake2[bs]|shake|sm3|md5-sha1|keccak)/.test(plain)) {
    throw unsupported(`the hash \`${name}\``, "use one of those that `crypto.getHashes()` lists");
  }
  return ENGINE_NAMES.has(plain) ? plain : undefined;
}
