// Where the two engines could differ: collation, locales, dates, `Math`, and the text of native functions.

const { below, json, pick, repeat, sample, show, text } = require("./fixtures/probe");

const LETTERS = [..."aAbBzZ019 _-./:,@éÉäÄåñßæøçıİяЯα漢あア한😀", "e\u0301", "ch", "10", "02", "\0"];
const word = () => text(LETTERS, 4);
const collation = () => ({
  numeric: pick([undefined, true]),
  sensitivity: pick([undefined, "base", "accent", "case", "variant"]),
  caseFirst: pick([undefined, "upper", "lower"]),
  ignorePunctuation: pick([undefined, undefined, true]),
});

sample(
  "sort",
  60,
  () => [Array.from({ length: 12 }, word)],
  (words) => words.toSorted((left, right) => left.localeCompare(right)),
);
sample(
  "Collator",
  150,
  () => [
    pick([undefined, "en", "en-GB", "de", "sv", "es", "cs", "tr", "ja", "zh", "en-u-kn"]),
    collation(),
    Array.from({ length: 12 }, word),
  ],
  (locale, options, words) => words.toSorted(new Intl.Collator(locale, options).compare),
);
sample(
  "Segmenter",
  100,
  () => [text([...LETTERS, "\r", "\n", "\u200d", "👩", "🇩", "🇪", "\ud83d", "क्षि"], 8), below(9)],
  (input, index) => {
    const segments = new Intl.Segmenter().segment(input);
    return [[...segments].map(({ segment }) => segment), segments.containing(index)];
  },
);
const characters = Array.from({ length: 0x2e80 }, (_, code) => String.fromCharCode(code)).sort((left, right) =>
  left.localeCompare(right),
);
console.log(characters.reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) % 1000000007, 0));

const number = () =>
  pick([below(1e9) / 10 ** below(9), -below(1e6) / 1000, 1e21, 0.0005, -0, NaN, -Infinity, 1.005, 2.5]);
const digits = () => pick([undefined, undefined, 0, 1, 2, 4]);
sample(
  "toLocaleString",
  300,
  () => [
    number(),
    {
      minimumFractionDigits: digits(),
      maximumFractionDigits: digits(),
      ...pick([
        {},
        {},
        { useGrouping: false, minimumIntegerDigits: 3 },
        { style: "percent" },
        { style: "currency", currency: "USD" },
      ]),
    },
  ],
  (value, options) => value.toLocaleString("en-US", options),
);
sample(
  "numbers",
  200,
  () => [number(), below(20), 2 + below(35)],
  (value, count, radix) => [
    String(value),
    value.toFixed(count),
    value.toExponential(count),
    value.toPrecision(count + 1),
    value.toString(radix),
  ],
);

const DATE_PIECES = [
  "2024",
  "2024-03",
  "2024-03-09",
  "1",
  "03",
  "12",
  "31",
  "99",
  "123",
  "-",
  "-",
  "/",
  ":",
  ".",
  ",",
  " ",
  " ",
  " ",
  "T",
  "Z",
  "+",
  "10:20",
  "10:20:30",
  "+01:00",
  "-0530",
  "Mar",
  "december",
  "Sat",
  "GMT",
  "PST",
  "pm",
  "(x)",
  "v",
];
sample("Date.parse", 1500, () => [text(DATE_PIECES, 6)], Date.parse);
sample(
  "Date.parse",
  200,
  () => [
    `${pick(["2024-02-30", "0001-01-01", "+012024-12-31", "-000001-01-01", "2024-13-01"])}${pick("Tt ")}${pick(["24:00", "09:05:01", "9:05", "23:59:59.1234", "23:60"])}${pick(["", "Z", "+02:00", "-0200", "+02", " UTC"])}`,
  ],
  Date.parse,
);
sample(
  "Date",
  30,
  () => [(below(2e9) - 1e9) * 10 ** below(6)],
  (time) => {
    const date = new Date(time);
    return [
      String(date),
      date.toTimeString(),
      date.toUTCString(),
      date.toLocaleString(),
      date.toLocaleDateString("en-US"),
      date.toLocaleTimeString(),
      Date.parse(date),
    ];
  },
);

const bits = new DataView(new ArrayBuffer(8));
for (const name of Object.getOwnPropertyNames(Math)
  .filter((name) => Math[name].length > 0)
  .sort()) {
  let hash = 0;
  repeat(2000, () => {
    bits.setFloat64(
      0,
      Math[name](((below(2e9) - 5e8) / 1e9) * pick([1, 10, 700, 1e-3, 1e-9, 1e12]), below(1e4) / 1e3) || 0,
    );
    hash = (hash * 31 + bits.getUint32(0) + bits.getUint32(4)) % 1000000007;
  });
  // The last digit of `pow` in Node.js depends on the processor.
  console.log(
    name,
    name === "pow" ? "" : hash,
    json([0, -0, 1, -1, 2, 8, 1000, 710, Infinity, -Infinity, NaN].map((value) => Math[name](value, 3))),
  );
}

const lastMatch = () => [
  RegExp.$1,
  RegExp.$2,
  RegExp.$9,
  RegExp.lastMatch,
  RegExp.lastParen,
  RegExp.leftContext,
  RegExp.rightContext,
  RegExp.input,
];
show(
  () => /(b)(x)?(漢)/.test("ab漢d") && !/z/.test("a") && require("path").win32.normalize("c:/a") && lastMatch(),
  () => "a-b-c".replace(/-(.)/g, () => RegExp.$1.toUpperCase()).length && lastMatch(),
  () => /(a)(b)(c)(d)(e)(f)(g)(h)(i)(j)(k)(l)/.exec("abcdefghijkl") && lastMatch(),
  () =>
    [
      Math.max,
      Date,
      Date.parse,
      "".localeCompare,
      Function.prototype.toString,
      Function.prototype,
      function () {}.bind(),
      Map,
    ].map(String),
  () => String(Object.getOwnPropertyDescriptor(Map.prototype, "size").get),
  () => [
    Date.length,
    Date.name,
    "".localeCompare.length,
    Math.hypot.length,
    new Date(0).constructor === Date,
    typeof Date(),
  ],
  () => [
    new (class extends Date {})("Mar 9 2024"),
    new Date(new Date(5)),
    new Date(["2024"]),
    new Date(null),
    new Date(2024, 1),
  ],
  () => [
    1234567n.toLocaleString(),
    [1234.5, new Date(0)].toLocaleString(),
    "ǅß".toLocaleUpperCase(),
    "İΣ".toLocaleLowerCase("en"),
  ],
  () => [
    Intl.DateTimeFormat().resolvedOptions(),
    new Intl.NumberFormat().format(1e6),
    new Intl.DateTimeFormat("en-US").format(0),
  ],
  () => "a".localeCompare("b", "not a locale"),
  () =>
    Array.from({ length: 40 }, (_, index) => [index % 3, index])
      .sort((left, right) => left[0] - right[0])
      .join(" "),
  () => Object.entries(Object.assign([3, undefined], { 3: 1, length: 5 }).sort((left, right) => left - right)),
  () => [[3, 1, 2].sort((left, right) => left > right), [3, 1, 2].sort(() => -1), [3, 1, 2].sort(() => 1)],
  () => [
    JSON.stringify({ a: JSON.rawJSON("1e1000"), b: "\ud800" }),
    JSON.parse("[1.0]", (_, value, context) => context.source ?? value),
  ],
  () => [
    /(?<=a)(?<b>b)/d.exec("ab").indices.groups,
    /[\p{L}--[a-z]]/v.test("é"),
    /(?i:a)b/.test("Ab"),
    /(?<a>x)|(?<a>y)/.exec("y").groups,
  ],
  () => Object.getOwnPropertyNames(new Error("a", { cause: 1 })).filter((name) => name !== "stack"),
  () =>
    Object.getOwnPropertyNames(function () {
      "use strict";
    }),
  () => Object.keys({ b: 1, 4294967294: 1, 2: 1, 4294967295: 1, a: 1, "-1": 1 }),
);
// A comparator that is not consistent shows which algorithm sorts, and so does the order of the comparisons.
const COMPARATORS = [
  (left, right) => left - right,
  (left, right) => (left >> 3 < right >> 3 ? -1 : 1),
  (left, right) => (left >> 3 > right >> 3 ? 1 : -1),
  (left, right) => left > right,
  (left, right) => ((left + right) % 5 ? left - right : -1),
];
sample(
  "TimSort",
  120,
  () => [below(pick([8, 70, 300, 1500])), below(COMPARATORS.length), pick([1, 20, 100])],
  (length, kind, stretch) => {
    let value = 0;
    let hash = 0;
    const mix = (item) => (hash = (hash * 31 + item) % 1000000007);
    const items = Array.from({ length }, () => (value = below(stretch) === 0 ? below(500) : value + below(3)));
    items.sort((left, right) => COMPARATORS[kind](left, right, mix(left), mix(right))).forEach(mix);
    return hash;
  },
);
sample(
  "bigint order",
  100,
  () => [pick([-1n, 1n, 0n, -(2n ** 70n), 2n ** 70n, -5n]), pick([-0.5, -4.5, -5, -1e30, 1e30, 4.5, -(2 ** 63)])],
  (big, small) => [big < small, big > small, big == small],
);
