// Assertions, and the messages of those that fail.

const assert = require("assert");
const { pick, sample, show, showEach } = require("./fixtures/probe");

const list = (changed) => Array.from({ length: 20 }, (_, index) => (changed.includes(index) ? -index : index));
const VALUES = [
  1,
  2,
  "1",
  "a longer string",
  "a longer strong",
  "two\nlines",
  null,
  undefined,
  {},
  [],
  { a: 1 },
  { a: 1, b: [2] },
  { a: 2, b: [2] },
  [1, 2, 3],
  [1, 3],
  list([]),
  list([1, 15]),
];

for (const name of [
  "equal",
  "notEqual",
  "strictEqual",
  "notStrictEqual",
  "deepEqual",
  "notDeepEqual",
  "deepStrictEqual",
  "notDeepStrictEqual",
]) {
  const pair = () =>
    name.startsWith("not") ? Array(2).fill(pick(VALUES)) : [pick(VALUES), structuredClone(pick(VALUES))];
  sample(name, name.startsWith("not") ? 15 : 80, pair, assert[name]);
}

function thrower() {
  throw Object.assign(new TypeError("wrong"), { code: "E" });
}

show(
  () => assert(0, "own words"),
  () => assert.ok(),
  () => assert.strictEqual(1, 2, "own words"),
  () => assert.deepStrictEqual({ a: 1 }, { a: 2 }, "own words"),
  () => assert.equal(1, 2, new RangeError("own error")),
  () => assert.equal(1),
  () => assert.strict.equal(1, "1"),
  () => assert.fail(),
  () => assert.fail("own words"),
  () => assert.ifError(new Error("passed on")),
  () => assert.match("abc", /x/),
  () => assert.doesNotMatch("abc", /b/),
  () => assert.match(1, /x/),
  () =>
    [TypeError, /wrong/, { code: "E", message: /^w/ }, (error) => error.code === "E"].map((expected) =>
      assert.throws(thrower, expected),
    ),
  () => assert.throws(() => {}),
  () => assert.throws(() => {}, TypeError, "own words"),
  () => assert.throws(thrower, RangeError),
  () => assert.throws(thrower, /right/),
  () => assert.throws(thrower, { code: "F", message: /^w/ }),
  () => assert.throws(thrower, () => false),
  () => assert.throws(thrower, "wrong"),
  () => assert.doesNotThrow(thrower),
  () => assert.doesNotThrow(thrower, RangeError),
  () => {
    const error = new assert.AssertionError({ actual: 1, expected: 2, operator: "==" });
    return [{ ...error }, String(error), error.stack.split("\n")[0]];
  },
);

showEach({
  rejects: () => assert.rejects(async () => thrower(), TypeError),
  missing: () => assert.rejects(Promise.resolve()),
  notPromise: () => assert.rejects(() => 1),
  unwanted: () => assert.doesNotReject(async () => thrower()),
});
