// Stack traces have V8's form, and the lines of the TypeScript source.
interface Unused {
  line: number;
}

class Refusal extends Error {
  constructor(message: string) {
    super(message);
    Error.captureStackTrace(this, Refusal);
  }
}

function fail(): never {
  throw new TypeError("wrong");
}

const firstFrame = (error: Error) => error.stack!.split("\n").slice(0, 2).join("|").replace(/\(?\/.*\//, "");

try {
  fail();
} catch (error) {
  console.log(firstFrame(error as Error));
}

function refuse(): Error & Partial<Unused> {
  return new Refusal("no");
}
console.log(firstFrame(refuse()));

const replaced = new Error("kept");
replaced.stack = "another text";
console.log(replaced.stack, Object.keys(replaced), Error.stackTraceLimit, Error.prototype.stack);

const usual = Error.prepareStackTrace;
Error.prepareStackTrace = (_, frames) => frames;
const [frame] = new Error().stack as unknown as NodeJS.CallSite[];
Error.prepareStackTrace = usual;
console.log(frame.getFileName() === __filename);

const recurse = (depth: number): number => recurse(depth + 1) + 1;
try {
  recurse(0);
} catch (error) {
  console.log(String(error));
}
console.log(fail.toString(), Refusal.toString(), new Function("a", "return a").toString());
