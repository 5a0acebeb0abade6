// What the sandbox lacks must throw, and never give another result than Node.js does.

const assert = require("assert");
const util = require("util");
const { json } = require("./fixtures/probe");

/** Each function, and what it returns under Node.js. */
const CASES = [
  [() => (1234.5).toLocaleString("de-DE"), "1.234,5"],
  [() => (1234.5).toLocaleString("en-US", { notation: "compact" }), "1.2K"],
  [() => [1234.5].toLocaleString("de-DE"), "1.234,5"],
  [() => new Date(0).toLocaleDateString("en-GB"), "01/01/1970"],
  [() => new Date(0).toLocaleDateString("en-US", { month: "long" }), "January"],
  [() => "i".toLocaleUpperCase("tr"), "İ"],
  [() => "\u3400".localeCompare("\u9f8d"), -1],
  [() => "ä".localeCompare("af", "de-u-co-phonebk"), -1],
  [() => new Intl.ListFormat("en").format(["a", "b"]), "a and b"],
  [() => new Intl.PluralRules("en").select(1), "one"],
  [() => new TextDecoder("koi8-r").decode(Uint8Array.of(0xc1)), "а"],
  [() => Atomics.add(Int32Array.of(1), 0, 1), 1],
  [() => WebAssembly.validate(new Uint8Array(0)), false],
  [() => new URLPattern({ pathname: "/:id" }).test("https://a.example/1"), true],
  [() => structuredClone(new Blob(["a"])).size, 1],
  [() => util.inspect(new WeakSet([util]), { showHidden: true, depth: 0 }), "WeakSet { [Object] }"],
  [() => new util.MIMEType("Text/Plain").essence, "text/plain"],
  [() => util.getSystemErrorName(-111), "ECONNREFUSED"],
  [() => assert.partialDeepStrictEqual({ a: 1 }, {}), undefined],
  [() => require("path").matchesGlob("a.ts", "*.ts"), true],
  [() => require("url").pathToFileURL("C:\\a", { windows: true }).href, "file:///C:/a"],
  [() => require("url").resolve("s3://bucket/a", "/b"), "s3:///b"],
];

for (const [run, expected] of CASES) {
  try {
    assert.strictEqual(run(), expected);
  } catch (error) {
    if (error.code !== "ERR_WARDIAN_UNSUPPORTED") {
      throw error;
    }
  }
  console.log("matches or refuses", json(expected));
}
