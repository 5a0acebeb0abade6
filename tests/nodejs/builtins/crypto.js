// Hashes and key derivation on random input, and the shape of what is random.

const crypto = require("crypto");
const { Readable, Transform } = require("stream");
const { promisify } = require("util");
const { below, pick, sample, show, showEach } = require("./fixtures/probe");

const HASHES = crypto.getHashes().filter((name) => !/blake|shake|sm3|md5-sha1/i.test(name));
const bytes = (size) => Buffer.from(Array.from({ length: size }, () => below(256)));
const hex = (buffer) => Buffer.from(buffer).toString("hex");

for (const name of [...HASHES, "SHA-256", "SHA1", "sha2-512", "SHA-512/256", "RIPEMD-160"]) {
  const whole = crypto
    .createHash(name)
    .update(bytes(below(300)))
    .update("é\ud800");
  console.log(
    name,
    whole.digest("hex"),
    crypto
      .createHmac(name, bytes(below(200)))
      .update(bytes(70))
      .digest("base64url"),
  );
}
sample(
  "pbkdf2",
  12,
  () => [hex(bytes(below(80))), "salt", 1 + below(50), below(100), pick(HASHES)],
  (...args) => hex(crypto.pbkdf2Sync(...args)),
);
sample(
  "hkdf",
  12,
  () => [pick(HASHES), "key", hex(bytes(below(3))), "info", 1 + below(150)],
  (...args) => hex(crypto.hkdfSync(...args)),
);
sample(
  "scrypt",
  12,
  () => ["word", "salt", below(70), { N: pick([2, 16, 64, 3]), r: 1 + below(4), p: 1 + below(2) }],
  (...args) => hex(crypto.scryptSync(...args)),
);

const key = crypto.createSecretKey("6b6579", "hex");
const finished = (hash) => (hash.digest(), hash);
show(
  () =>
    crypto
      .createHash("md5")
      .update("6869", "hex")
      .update(new DataView(new ArrayBuffer(3), 1))
      .digest(),
  () => crypto.createHash("md5").update("é", "binary").digest("binary"),
  () => crypto.createHash("md5").update("a").copy().update("b").digest("base64"),
  () => [crypto.hash("sha1", "a"), crypto.hash("sha1", Buffer.of(1), "base64"), crypto.hash("md5", "", "buffer")],
  () => crypto.createHash("nothing"),
  () => crypto.createHash(),
  () => crypto.createHmac("nothing", "key"),
  () => crypto.createHash("md5").update(1),
  () => finished(crypto.createHash("md5")).digest(),
  () => finished(crypto.createHash("md5")).update(""),
  () => finished(crypto.createHmac("md5", "")).digest("hex"),
  () => [crypto.createHash("md5") instanceof crypto.Hash, crypto.createHash("md5") instanceof Transform],
  () => [
    key.type,
    key.symmetricKeySize,
    key.export(),
    key.export({ format: "jwk" }),
    key.equals(key),
    crypto.createHmac("md5", key).digest("hex"),
  ],
  () => crypto.pbkdf2Sync("a", "b", 0, 1, "md5"),
  () => crypto.pbkdf2Sync("a", "b", 1, 1),
  () => crypto.hkdfSync("md5", "a", "b", "c", 5000),
  () => [crypto.timingSafeEqual(Buffer.of(1, 2), Buffer.of(1, 2)), crypto.timingSafeEqual(Buffer.of(1), Buffer.of(2))],
  () => crypto.timingSafeEqual(Buffer.of(1), Buffer.of()),
  () => [
    crypto.randomBytes(0).length,
    new Set(crypto.randomBytes(20000)).size,
    hex(crypto.randomBytes(16)) === hex(crypto.randomBytes(16)),
  ],
  () => crypto.randomBytes(-1),
  () => [...crypto.randomFillSync(new BigUint64Array(4), 1, 2)].map(Boolean),
  () => crypto.randomFillSync(Buffer.alloc(4), 2, 3),
  () => [...new Set(Array.from({ length: 300 }, () => crypto.randomInt(-2, 2)))].sort(),
  () => crypto.randomInt(2, 2),
  () => crypto.randomInt(0.5),
  () => /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()),
  () => [
    globalThis.crypto === crypto.webcrypto,
    globalThis.crypto.getRandomValues(new BigInt64Array(2)).every(Boolean),
  ],
  () => crypto.getRandomValues(new Float32Array(1)),
  () => crypto.generateKeySync("aes", { length: 192 }).symmetricKeySize,
);

showEach({
  piped: () => Readable.from(["a", "b"]).pipe(crypto.createHash("sha1").setEncoding("hex")).toArray(),
  "piped, then digested": async () => {
    const hash = crypto.createHash("md5");
    await require("stream/promises").pipeline(Readable.from(["a"]), hash);
    return hash.digest("hex");
  },
  "ended and read": async () => crypto.createHmac("md5", "key").end("a").read(),
  callbacks: async () => [
    (await promisify(crypto.randomBytes)(3)).length,
    await promisify(crypto.randomInt)(1),
    hex(await promisify(crypto.pbkdf2)("a", "b", 2, 4, "sha1")),
  ],
  subtle: async () => hex(await crypto.subtle.digest({ name: "sha-384" }, Buffer.from("a"))),
  "subtle with MD5": () => crypto.subtle.digest("MD5", Buffer.of()),
});
