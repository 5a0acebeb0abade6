// The text of serialized functions of many shapes, in syntax that every SDK's TypeScript reads.
import * as os from "os";
import { join } from "path";
import * as pulumi from "@pulumi/pulumi";
import * as semver from "semver";
import * as pricing from "./pricing";

const config = new pulumi.Config();
const region = config.require("region");
const token = config.requireSecret("token");

enum Level {
  Low,
  High = 10,
}

abstract class Shape {
  static made = 0;
  constructor(readonly name: string) {
    Shape.made++;
  }
  abstract area(): number;
  get label() {
    return `${this.name} of ${this.area()}`;
  }
}

class Square extends Shape {
  constructor(private side: number) {
    super("square");
  }
  area() {
    return this.side ** 2;
  }
  toString() {
    return super.toString() + this.label;
  }
  static unit() {
    return new Square(1);
  }
}

const square = new Square(3);
const settings = { used: { depth: 2 }, unused: "left out", "not-a-name": [1, , 3], pattern: /^a.+z$/gi };
const numbers = { nan: NaN, negativeZero: -0, infinite: -Infinity, small: 1e-7, big: 1e21, nothing: undefined };
const ring: any = { name: "ring" };
ring.next = { back: ring };
const frozen = Object.freeze({ a: 1 });
const counter = (() => {
  let count = 40;
  return { increment: () => ++count, read() { return count; } };
})();

function isEven(n: number): boolean {
  return n === 0 || isOdd(n - 1);
}
function isOdd(n: number): boolean {
  return n !== 0 && isEven(n - 1);
}

class Handler {
  prefix = "handled";
  handle(what: string) {
    return `${this.prefix} ${what}`;
  }
}

const perLoop: Function[] = [];
for (let i = 0; i < 2; i++) perLoop.push(() => i);

const shapes: Record<string, Function> = {
  empty: () => {},
  named: function factorial(n: number): number { return n < 2 ? 1 : n * factorial(n - 1); },
  mutual: isEven,
  async: async (url: string) => (await Promise.resolve(url)) + region,
  generator: function* () { yield* [Level.Low, Level.High]; },
  asyncGenerator: async function* () { yield await Promise.resolve(region); },
  destructuring: ({ a = region, ...rest }: any, [first] = [0]) => [a, rest, first],
  oneProperty: () => settings.used.depth,
  wholeObject: () => JSON.stringify(settings),
  numbers: () => Object.values(numbers),
  cycle: () => ring,
  frozen: () => frozen,
  sharedState: () => counter.increment() + counter.read(),
  instance: () => square.label,
  subclass: () => Square.unit().toString(),
  constructs: () => new Handler().handle(region),
  method: square.area,
  perLoop: () => perLoop.map((f) => f()),
  shadowed: (region: string) => { const square = region; return square; },
  builtIns: () => join(os.tmpdir(), "x"),
  package: (version: string) => semver.gt(version, "1.0.0"),
  localModule: () => pricing.withTax(10, "reduced"),
  globals: () => [process.env.STAGE, Buffer.from("a"), new URL("http://a"), setTimeout, console, Math.PI, JSON],
  innerRequire: () => require("zlib").gzipSync("a"),
  unicode: () => `größe ${"😀"} \u2028 ${region}`,
};

export = async () => {
  for (const [name, shape] of Object.entries(shapes)) {
    const { text } = await pulumi.runtime.serializeFunction(shape);
    new (class extends pulumi.CustomResource {})("test:index:Echo", name, { text });
  }
  const secret = await pulumi.runtime.serializeFunction(() => token.get(), { allowSecrets: true });
  const factory = await pulumi.runtime.serializeFunction(() => () => region, { isFactoryFunction: true, exportName: "run" });
  const filtered = await pulumi.runtime.serializeFunction(() => [square, region], { serialize: (o) => o !== square });
  return { secret: pulumi.secret(secret), factory, filtered };
};
