// Decompression and its errors. Node's builds differ in the bytes that they compress to, so `system.rs` tests those.

const zlib = require("zlib");
const { Readable } = require("stream");
const { promisify } = require("util");
const { below, pick, sample, show, showEach } = require("./fixtures/probe");

const TEXT = Buffer.from(
  Array.from({ length: 6000 }, () => pick(["alpha ", "beta\n", "gamma", String(below(1e6))])).join(""),
);
const PAIRS = { deflate: "inflate", deflateRaw: "inflateRaw", gzip: "gunzip" };
const gzipped = zlib.gzipSync("hello");
const dictionary = Buffer.from("alpha beta");

sample(
  "round trip",
  60,
  () => [
    pick(Object.keys(PAIRS)),
    below(TEXT.length),
    { level: below(10), memLevel: 1 + below(9), strategy: below(5), chunkSize: 64 << below(9) },
  ],
  (name, size, options) =>
    zlib.crc32(zlib[`${PAIRS[name]}Sync`](zlib[`${name}Sync`](TEXT.subarray(0, size), options), options)),
);

// These bytes do not depend on how matches are found.
sample(
  "stored",
  10,
  () => [{ level: 0, chunkSize: 64 << below(11) }],
  (options) => zlib.crc32(zlib.gzipSync(TEXT, options)),
);

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
show(
  () => [gzipped, zlib.deflateSync(""), zlib.deflateRawSync(new Uint8Array([1]).buffer)],
  () => [zlib.crc32("é"), zlib.crc32(Buffer.from("b"), zlib.crc32("a")), zlib.crc32("", 7)],
  () => [`${zlib.unzipSync(join(gzipped, gzipped, [0, 0]))}`, `${zlib.unzipSync(join(zlib.deflateSync("a"), "rest"))}`],
  () => zlib.gunzipSync(join(gzipped, "rest")),
  () => zlib.gunzipSync(gzipped.subarray(0, 14)),
  () => zlib.gunzipSync(gzipped.subarray(0, 14), { finishFlush: zlib.constants.Z_SYNC_FLUSH }),
  () => zlib.gunzipSync(join(gzipped.subarray(0, -8), Buffer.alloc(8))),
  () => zlib.gunzipSync(""),
  () => zlib.inflateSync("plain"),
  () => zlib.inflateRawSync(Buffer.of(7)),
  () => zlib.gunzipSync(gzipped, { maxOutputLength: 2 }),
  () => `${zlib.inflateSync(zlib.deflateSync("beta alpha", { dictionary }), { dictionary })}`,
  () => `${zlib.inflateRawSync(zlib.deflateRawSync("beta alpha", { dictionary }), { dictionary })}`,
  () => zlib.inflateSync(zlib.deflateSync("beta", { dictionary })),
  () => zlib.inflateSync(zlib.deflateSync("beta", { dictionary }), { dictionary: Buffer.of(1) }),
  () => zlib.gzipSync("", { level: 10 }),
  () => zlib.gzipSync("", { windowBits: "9" }),
  () => zlib.gzipSync(1),
  () => [zlib.codes, zlib.Z_BEST_SPEED, zlib.createGzip() instanceof zlib.Gzip],
);

const pieces = (buffer, size) =>
  Array.from({ length: Math.ceil(buffer.length / size) }, (_, index) =>
    buffer.subarray(index * size, (index + 1) * size),
  );
const through = async (chunks, stream) => Buffer.concat(await Readable.from(chunks).pipe(stream).toArray());

showEach({
  callback: async () => (await promisify(zlib.gunzip)(await promisify(zlib.gzip)(TEXT, { level: 9 }))).equals(TEXT),
  "callback, stored": async () => zlib.crc32(await promisify(zlib.gzip)(TEXT, { level: 0 })),
  "callback's error": () => promisify(zlib.gunzip)("plain"),
  streams: async () =>
    (await through(pieces(await through(pieces(TEXT, 999), zlib.createGzip()), 77), zlib.createUnzip())).equals(TEXT),
  "members in a stream": async () => `${await through([gzipped, gzipped], zlib.createGunzip())}`,
  "short stream": () => through([gzipped.subarray(0, 14)], zlib.createGunzip()),
  flush: async () => {
    const stream = new zlib.DeflateRaw();
    stream.write("ab");
    await new Promise((resolve) => stream.flush(resolve));
    return [await stream.end("c").toArray().then(Buffer.concat), stream.bytesWritten];
  },
});
