// Serialized functions that no compiler has touched, and the messages for those that cannot be serialized.
const { EventEmitter } = require("node:events");
const { promisify } = require("node:util");
const pulumi = require("@pulumi/pulumi");
const _ = require("lodash");
const joined = require("./helpers");

function Legacy(name) {
  this.name = name;
}
Legacy.prototype.greet = function () {
  return "hello " + this.name;
};

class Bus extends EventEmitter {
  static async *drain(items) {
    yield* items;
  }
}

const tag = Symbol("tag");
const tagged = { [tag]: 1, [Symbol.iterator]: function* () {} };
const accessors = {
  stored: 1,
  get doubled() {
    return this.stored * 2;
  },
  set doubled(value) {
    this.stored = value / 2;
  },
};
const hidden = Object.defineProperty({}, "id", { value: 7, enumerable: false });
const bare = Object.assign(Object.create(null), { a: 1 });
const huge = 2n ** 70n;
const later = Promise.resolve({ ready: true });
const known = pulumi.output({ port: 8080 });
const decorated = Object.assign(() => 1, { retries: 3 });
const bound = Legacy.prototype.greet.bind(new Legacy("bound"));
const secret = pulumi.secret("pw-0c4e7a19d3");
var hoisted = "var";

const shapes = {
  comments: function (a /* first */, b) {
    // This comment is part of the text.
    return a?.[b] ?? hoisted;
  },
  prototypes: () => new Legacy("a").greet(),
  builtInBase: () => new Bus(),
  symbols: () => tagged,
  accessors: () => accessors.doubled,
  descriptors: () => [hidden, bare],
  bigint: () => huge + 1n,
  promise: async () => (await later).ready,
  output: () => known.get().port,
  functionProperties: () => decorated() + decorated.retries,
  exportedFunction: () => joined("a", joined.version),
  wholePackage: () => _.chunk([1, 2, 3], 2),
  usesArguments: function () {
    return [...arguments].map(() => arguments.length);
  },
  catches() {
    for (const key in bare) {
      try {
        JSON.parse(key);
      } catch (hoisted) {
        return [hoisted, key];
      }
    }
  },
  nativeCode: () => bound(),
  capturedThis: (function () {
    return () => this.name;
  }).call(new Legacy("arrow")),
  forbiddenSecret: () => secret.get(),
};

module.exports = async () => {
  const texts = {};
  for (const [name, shape] of Object.entries(shapes)) {
    texts[name] = await pulumi.runtime.serializeFunction(shape).then(
      ({ text }) => text,
      (error) => `refused: ${error.message}`,
    );
  }
  // The reason for this refusal is each runtime's own.
  texts.builtInMember = await pulumi.runtime.serializeFunction(() => promisify(setTimeout)).catch(() => "refused");
  return texts;
};
