// The functions of `util` other than `inspect`, `structuredClone`, and deep equality.

const assert = require("assert");
const util = require("util");
const { below, pick, sample, show, showEach, text } = require("./fixtures/probe");

class Point {
  x = 1;
}

const MAKERS = [
  () => pick([0, -0, 1, "1", "", NaN, null, undefined, true, 1n]),
  () =>
    pick([
      new Date(0),
      new Date(1),
      /a/,
      /a/g,
      new Error("a"),
      new TypeError("a"),
      Object(1),
      Object("1"),
      new Point(),
      { x: 1 },
    ]),
  () =>
    pick([
      Buffer.of(1),
      Uint8Array.of(1),
      Float32Array.of(0),
      Float32Array.of(-0),
      new ArrayBuffer(1),
      new URL("a:b"),
      new URL("a:c"),
    ]),
  () =>
    pick([
      Object.assign(Object.create(null), { x: 1 }),
      new Array(1),
      [undefined],
      { [Symbol.iterator]: 1 },
      {},
      [],
      new WeakSet(),
    ]),
];
const WRAPPERS = [
  (value) => value,
  (value) => [[], { value }],
  (value) => ({ a: value }),
  (value) => new Set([value, {}]),
  (value) => new Map([[value, 1]]),
  (value) => new Map([[{}, value]]),
];

function passes(check) {
  try {
    check();
    return true;
  } catch {
    return false;
  }
}

sample(
  "equal",
  1200,
  () => [below(MAKERS.length), below(WRAPPERS.length)],
  (maker, wrapper) => {
    const [left, right] = [0, 1].map(() => WRAPPERS[wrapper](MAKERS[maker]()));
    const shown = [left, right].map((value) =>
      util
        .inspect(value, { breakLength: Infinity })
        .replace(/\n +at .*/g, "")
        .replace(/\s+/g, " "),
    );
    return [...shown, util.isDeepStrictEqual(left, right), passes(() => assert.deepEqual(left, right))];
  },
);

const VALUES = [
  ...MAKERS.flatMap((make) => Array.from({ length: 25 }, make)),
  async function* () {},
  (function* () {})(),
  new Map().keys(),
  new Proxy({}, {}),
  Promise.resolve(),
  new DataView(new ArrayBuffer(0)),
  new DOMException(),
];
console.log(
  VALUES.map((value) =>
    Object.keys(util.types)
      .filter((name) => util.types[name](value))
      .join(),
  ).join("\n"),
);

const OPTIONS = {
  name: { type: "string", short: "n" },
  all: { type: "boolean", short: "a" },
  tag: { type: "string", multiple: true, default: ["x"] },
};
const ARGUMENTS = [
  "--name",
  "--name=b",
  "-n",
  "-anx",
  "-an",
  "-a",
  "--all",
  "--all=1",
  "--no-all",
  "--tag",
  "--other",
  "--",
  "-",
  "word",
];
sample(
  "parseArgs",
  300,
  () => [
    Array.from({ length: below(4) }, () => pick(ARGUMENTS)),
    pick([{}, { strict: false }, { allowPositionals: true, allowNegative: true }]),
  ],
  (args, config) => util.parseArgs({ args, options: OPTIONS, tokens: true, ...config }),
);
const line = () =>
  `${pick(["A", "b ", " C", "export D", "# E", ""])}${pick(["=", "=", "= ", ""])}${text(["x", " ", '"', "'", "#", "\\n", "="], 4)}${pick(["\n", "\r\n", "\n\n"])}`;
sample("parseEnv", 400, () => [line() + line() + line().trimEnd()], util.parseEnv);

show(
  () =>
    util.styleText(["bold", "red"], `a${util.styleText("blue", "b", { validateStream: false })}c`, {
      validateStream: false,
    }),
  () => util.styleText("red", "a"),
  () => util.styleText("reddish", "a"),
  () => util.stripVTControlCharacters("\x1b[1;31ma\x1b[0m\x1b]8;;https://a.example\x07b"),
  () => [util.getSystemErrorName(-2), util.getSystemErrorMessage(-13), util.convertProcessSignalToExitCode("SIGTERM")],
  () => util.promisify(1),
  () => util.inherits(function () {}, {}),
  () => [
    util.debuglog("absent").enabled,
    util.toUSVString("\ud800"),
    util.callbackify(async function named(_a) {}).name,
  ],
  () => {
    const original = {
      list: Object.assign([1], { 2: 3, extra: new Date(0) }),
      map: new Map([[/a/g, new Set([1n])]]),
      bytes: Buffer.alloc(1),
      point: new Point(),
    };
    original.self = original;
    return util.inspect(structuredClone(original), { depth: 4 });
  },
  () =>
    util
      .inspect(
        Object.getOwnPropertyDescriptors(
          structuredClone(Object.assign(new RangeError("a", { cause: [1] }), { stack: "s", code: 1 })),
        ),
        { sorted: true },
      )
      .includes("code"),
  () => [util.types.isProxy(process.env), structuredClone(new DOMException("a", "AbortError")).code],
  () => util.inspect(new DOMException("a", "TimeoutError")).split("\n")[0],
  () => [{ ...DOMException }, new DOMException("a", { name: "Other", cause: 1 }).cause, String(new DOMException())],
  () => atob("a"),
  () => structuredClone(() => 1),
  () => structuredClone(Symbol("s")),
  () => structuredClone(new WeakMap()),
  () => structuredClone(),
  () => {
    const memory = new ArrayBuffer(2);
    return [structuredClone(memory, { transfer: [memory] }).byteLength, memory.byteLength];
  },
);

showEach({
  promisify: () => util.promisify((value, callback) => callback(null, value, 2))(1),
  promisifyError: () => util.promisify((callback) => callback(Object.assign(new Error("no"), { code: "E" })))(),
  promisifyTimer: () => util.promisify(setTimeout)(1, "late"),
  callbackify: () =>
    new Promise((resolve) =>
      util.callbackify(() => Promise.reject(null))((error) => resolve([error.code, error.reason])),
    ),
  blob: async () => {
    const file = new File(["é", Uint8Array.of(97), new Blob(["b"])], "name", { type: "Text/Plain", lastModified: 1 });
    return [file.size, file.type, file.name, await file.slice(2).text(), [...(await file.bytes())]];
  },
  marks: async () => {
    performance.mark("a", { startTime: 1 });
    performance.mark("b", { startTime: 4, detail: [1] });
    performance.measure("between", "a", "b");
    return performance.getEntries();
  },
});
