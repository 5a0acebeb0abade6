// `util.inspect`, `util.format` and the console's layouts.

const EventEmitter = require("events");
const { format, inspect } = require("util");
const { below, json, pick, repeat, sample, text } = require("./fixtures/probe");

class Point {
  x = 1;
  get size() {
    return 2;
  }
}
class Tagged extends Map {
  get [Symbol.toStringTag]() {
    return "Label";
  }
}
class Failure extends Error {}

/** An error whose stack is the same on both sides. */
function fixed(error, frames = "\n    at place (file.js:1:2)") {
  error.stack = `${error.name}: ${error.message}${frames}`;
  return error;
}

const words = () =>
  text(["a", "word ", "'", '"', "`", "\n", "\\", "é", "漢", "😀", "\ud800", "\x1b", "a rather long piece of text "], 5);
const LEAVES = [
  words,
  words,
  () => below(1000),
  () => below(1000),
  () => pick([-0, NaN, 1234567.125, 1e21, 123456789n, null, undefined, true, Symbol("s")]),
  () =>
    pick([
      new Date(0),
      /a/g,
      new Point(),
      Point,
      function named() {},
      Buffer.from("abc"),
      Object(1),
      Uint16Array.of(1, 2),
    ]),
  () => fixed(new Failure("failed")),
];

function value(depth) {
  const many = (most) => Array.from({ length: below(most + 1) }, () => value(depth - 1));
  switch (depth > 0 ? below(8) : 7) {
    case 0:
      return many(4);
    case 1:
      return Array.from({ length: below(40) }, pick(LEAVES.slice(1, 5)));
    case 2:
    case 3:
      return Object.fromEntries(
        many(5).map((item) => [pick(["a", "key", "b-c", "1", "$", "aLongerNameOfAKey"]), item]),
      );
    case 4:
      return pick([new Set(many(3)), new Map(many(3).map((item) => [value(0), item]))]);
    default:
      return pick(LEAVES)();
  }
}

const OPTIONS = [
  {},
  {},
  {},
  { depth: 0 },
  { depth: null },
  { compact: false },
  { compact: true },
  { compact: 1 },
  { breakLength: 30 },
  { breakLength: Infinity },
  { sorted: true },
  { maxArrayLength: 8, maxStringLength: 5 },
  { colors: true },
  { numericSeparator: true },
];
const lines = [];
repeat(400, () => {
  const options = pick(OPTIONS);
  lines.push(`${json(options)} ${json(inspect(value(4), options))}`);
});
console.log(lines.join("\n"));

const cycle = { list: [] };
cycle.list.push(cycle, cycle.list);
const revocable = Proxy.revocable({}, {});
revocable.revoke();
const rejected = Promise.reject(3);
rejected.catch(() => {});
const advanced = new Set([1, 2, 3]).values();
advanced.next();

const SPECIAL = [
  cycle,
  Object.assign([1], { 3: 2, length: 9, extra: 1 }),
  new Array(200).fill("ab"),
  Object.assign(Object.create(null), { a: 1 }),
  Object.create(Object.create(null)),
  Object.setPrototypeOf([1], null),
  new (class List extends Array {})(2),
  new Tagged([[1, 2]]),
  { [Symbol("a")]: 1, ["__proto__"]: 2, [Symbol.toStringTag]: "own" },
  {
    get a() {
      return 1;
    },
    set b(_) {},
    get c() {
      return {};
    },
    set c(_) {},
  },
  [async () => {}, function* steps() {}, async function* stream() {}, class extends Point {}, Failure, Math.max],
  Object.assign(() => {}, { a: 1 }),
  [Object("ab"), Object(Symbol("s")), Object(1n), Object.assign(Object(true), { a: 1 }), new Date(NaN)],
  [
    new Map([[1, 2]]).entries(),
    new Map([[1, 2]]).keys(),
    advanced,
    new Set([1]).entries(),
    [1].values(),
    (function* () {})(),
  ],
  [Promise.resolve({ a: 1 }), new Promise(() => {}), rejected],
  [new ArrayBuffer(2), new DataView(new ArrayBuffer(1)), new Float64Array(2), new BigInt64Array(0)],
  [new Proxy({ a: 1 }, { get: () => 2 }), revocable.proxy],
  (function () {
    return arguments;
  })(1, 2),
  fixed(new TypeError("typed", { cause: fixed(new Error("inner"), "") })),
  { error: Object.assign(fixed(new Failure("failed")), { code: "E" }) },
  fixed(new AggregateError([1], "many"), ""),
  fixed(Object.assign(new Error("renamed"), { name: "Other" })),
  { [inspect.custom]: (depth, options) => `depth ${depth}\n${options.stylize("b", "number")}` },
  { inner: { [inspect.custom]: () => ({ a: [1] }) } },
  [Math, JSON, Point.prototype, new Point()],
  [Object.assign(Buffer.alloc(2), { a: 1 }), Buffer.alloc(60), Buffer.alloc(0)],
];
const ORDINARY = [
  new WeakMap(),
  new WeakSet(),
  new WeakRef(cycle),
  new URL("https://a.example/?b=c"),
  new URLSearchParams("a=1&b=2"),
  new EventEmitter(),
  new AbortController(),
  new Blob(["a"]),
  new EventTarget(),
];

for (const options of [{}, { depth: 0 }, { compact: true }, { getters: true, showProxy: true }, { colors: true }]) {
  console.log(SPECIAL.map((special) => json(inspect(special, options))).join("\n"));
}
ORDINARY.forEach((each) => console.log(each));
console.log(inspect([[1], new Point(), new Map(), Uint8Array.of(1)], { showHidden: true }));

const ARGUMENTS = [
  "a",
  "1.5x",
  1,
  -0,
  2n,
  null,
  undefined,
  Symbol("s"),
  { a: { b: { c: 1 } } },
  [1, [2]],
  new Point(),
  { toString: () => "own" },
  new Date(0),
  Buffer.from("a"),
  cycle,
];
sample(
  "format",
  300,
  () => [
    text(["%s", "%s", "%d", "%i", "%f", "%j", "%O", "%o", "%c", "%%", "%x", "%", " "], 3),
    below(ARGUMENTS.length),
    below(3),
  ],
  (pattern, first, count) => format(pattern, ...ARGUMENTS.slice(first, first + count)),
);

console.table([{ a: 1, b: "漢" }, { a: { x: 1, y: 2, z: 3 }, c: [1, 2, 3, 4] }, 5]);
console.table({ row: { a: 1, b: 2 } }, ["b"]);
console.table(new Map([["k", 1]]));
console.table(new Set("a"));
console.group("group");
console.log("two\nlines", { a: 1 });
console.count();
console.count();
console.groupEnd();
console.dir({ a: { b: 1 } }, { depth: 0 });
const written = [];
const own = new console.Console({
  stdout: new (require("stream").Writable)({ write: (chunk, _, done) => done(void written.push(String(chunk))) }),
});
own.assert(false, "%s", "reason");
own.error(1n);
console.log(written, own instanceof console.Console, require("console") === console);
