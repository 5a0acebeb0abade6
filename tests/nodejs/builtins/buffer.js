// Buffers, their encodings, and the decoders, on random input.

const buffer = require("buffer");
const { StringDecoder } = require("string_decoder");
const { below, pick, sample, show, text } = require("./fixtures/probe");

const ENCODINGS = ["utf8", "UTF-8", "utf16le", "latin1", "ascii", "base64", "base64url", "hex"];
const BYTES = [
  0, 0x41, 0x42, 0x7f, 0x80, 0x9f, 0xa0, 0xbb, 0xbf, 0xc0, 0xc3, 0xd8, 0xdc, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf8, 0xfe,
  0xff,
];

const words = () => text(["a", "Z", "0f", "9", "é", "€", "😀", "\ud800", "\udc00", "=", " ", "+", "_", "\0"], 7);
const bytes = (most = 8) => Array.from({ length: below(most + 1) }, () => pick(BYTES));
const index = () => pick([undefined, 0, 1, 2, 3, 5, 20, -1, -3, 1.5, NaN]);
const hex = (value) => Buffer.from(value).toString("hex");

sample(
  "from",
  400,
  () => [words(), pick(ENCODINGS)],
  (...args) => [hex(Buffer.from(...args)), Buffer.byteLength(...args)],
);
sample(
  "base64",
  200,
  () => [text(["Q", "UJ", "Dz", "=", "\n", "-", "/", "*"], 8)],
  (given) => hex(Buffer.from(given, "base64")),
);
sample(
  "toString",
  400,
  () => [bytes(), pick(ENCODINGS), index(), index()],
  (list, ...args) => Buffer.from(list).toString(...args),
);
sample(
  "slice",
  60,
  () => [bytes(), index(), index()],
  (list, ...args) => Buffer.from(list).slice(...args),
);
sample(
  "write",
  250,
  () => [words(), index(), index(), pick(ENCODINGS)],
  (...args) => {
    const target = Buffer.alloc(6, 1);
    return [target.write(...args), hex(target)];
  },
);
sample(
  "fill",
  200,
  () => [pick([words(), 257, true, ""]), index(), index(), pick(ENCODINGS)],
  (...args) => hex(Buffer.alloc(6, 1).fill(...args)),
);
sample(
  "copy",
  150,
  () => [index(), index(), index()],
  (...args) => {
    const target = Buffer.alloc(4);
    return [Buffer.from("abcde").copy(target, ...args), hex(target)];
  },
);
sample(
  "compare",
  100,
  () => [bytes(3), bytes(3), index(), index()],
  (left, right, ...args) => Buffer.from(left).compare(Buffer.from(right), ...args),
);
for (const name of ["indexOf", "lastIndexOf"]) {
  sample(
    name,
    200,
    () => [
      text(["a", "b", "é"], 7),
      pick([text(["a", "b", "é"], 2), 97, 353]),
      index(),
      pick(["utf8", "latin1", undefined]),
    ],
    (whole, ...args) => Buffer.from(whole)[name](...args),
  );
}

const NUMBERS = [
  0,
  1,
  -1,
  1.9,
  -1.9,
  127,
  128,
  255,
  256,
  -129,
  65535,
  2 ** 31,
  -(2 ** 31),
  2 ** 40,
  -(2 ** 47),
  2 ** 53,
  NaN,
];
for (const name of Object.keys(Buffer.prototype)
  .filter((name) => /^write./.test(name) && !name.includes("Uint"))
  .sort()) {
  const value = () => (name.includes("Big") ? pick([0n, -1n, 2n ** 63n, 2n ** 64n - 1n, 2n ** 64n]) : pick(NUMBERS));
  sample(
    name,
    20,
    () => [value(), pick([0, 0, 1, 2, 9, -1, 0.5]), 1 + below(7)],
    (number, ...args) => {
      const target = Buffer.alloc(10);
      return [target[name](number, ...args), hex(target), target[name.replace("write", "read")](...args)];
    },
  );
}

const chunks = () => [bytes(3), bytes(3), bytes(3)];
const whole = (encoding) => [...Buffer.from(words().toWellFormed(), encoding)];
sample(
  "StringDecoder",
  300,
  () => [pick(ENCODINGS), chunks()],
  (encoding, lists) => {
    const decoder = new StringDecoder(encoding);
    return lists.map((list) => decoder.write(Buffer.from(list))).join("") + decoder.end();
  },
);
sample(
  "StringDecoder by byte",
  50,
  () => [whole("utf8")],
  (list) => {
    const decoder = new StringDecoder();
    return list.map((byte) => decoder.write(Buffer.of(byte)));
  },
);
sample(
  "TextDecoder",
  400,
  () => [pick(["utf-8", "utf8", "utf-16le", "utf-16be", "latin1"]), { fatal: below(4) === 0 }, chunks()],
  (label, options, lists) => {
    const decoder = new TextDecoder(label, options);
    return lists.map((list, place) => decoder.decode(Uint8Array.from(list), { stream: place < 2 })).join("");
  },
);
sample(
  "encodeInto",
  100,
  () => [words(), below(9)],
  (given, size) => [new TextEncoder().encodeInto(given, new Uint8Array(size)), hex(new TextEncoder().encode(given))],
);
sample(
  "isUtf8",
  50,
  () => [bytes(3)],
  (list) => [buffer.isUtf8(Buffer.from(list)), buffer.isAscii(Buffer.from(list))],
);
sample(
  "atob",
  50,
  () => [text(["QQ", "=", " ", "z", "é"], 5)],
  (given) => {
    try {
      return [btoa(given), atob(given)];
    } catch (error) {
      return error.name;
    }
  },
);

show(
  () => Object.keys(Buffer),
  () => Object.keys(Buffer.prototype).sort(),
  () => [Buffer.name, Buffer.of(1).constructor === Buffer, Buffer.of(1).map((byte) => byte) instanceof Buffer],
  () => [
    Buffer.from({ type: "Buffer", data: [1] }),
    Buffer.from(new String("a")),
    Buffer.from({ length: 2 }),
    Buffer.from(Uint16Array.of(258)),
  ],
  () => Buffer.from(Uint8Array.of(1, 2, 3).buffer, 1, 1),
  () => Buffer.from(new ArrayBuffer(2), 3),
  () => Buffer.from(new ArrayBuffer(2), 1, 2),
  () => Buffer.from(1),
  () => Buffer.from(undefined),
  () => Buffer.from({}),
  () => Buffer.from("a", "utf9"),
  () => Buffer.alloc(-1),
  () => Buffer.alloc("1"),
  () => Buffer.alloc(3, "ab"),
  () => Buffer.alloc(3, "x", "hex"),
  () => [Buffer.concat([Buffer.of(1), Uint8Array.of(2, 3)], 2), Buffer.concat([Buffer.of(1)], 2), Buffer.concat([])],
  () => Buffer.concat(["a"]),
  () => Buffer.copyBytesFrom(Uint16Array.of(1, 2, 3), 1, 1),
  () => Buffer.of(1).equals("a"),
  () => Buffer.of(1).indexOf({}),
  () => [Buffer.from("abab", "ucs2").indexOf("b", 4, "ucs2"), Buffer.from("abc").includes(Buffer.from("bc"))],
  () => [Buffer.from("abcdefgh").swap16(), Buffer.from("abcdefgh").swap64()].map(String),
  () => Buffer.from("abc").swap32(),
  () => Buffer.of(1).readUInt16LE(),
  () => Buffer.from("abc").utf8Slice(1),
  () => buffer.transcode(Buffer.from("é€"), "utf8", "latin1"),
  () => [
    new TextDecoder().decode(Buffer.from("\ufeffa")),
    new TextDecoder("utf-8", { ignoreBOM: true }).decode(Buffer.from("\ufeffa")),
  ],
  () => new TextDecoder("latin1").decode(Uint8Array.from({ length: 32 }, (_, place) => 128 + place)),
  () => new TextDecoder().decode("a"),
);
