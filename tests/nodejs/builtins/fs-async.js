// The callback, promise and stream forms of `fs`, and `readline`.
// case: {"options": {"grants": {"commands": ["ln", "rm"]}}}

const fs = require("fs");
const promises = require("fs/promises");
const readline = require("readline");
const { Readable } = require("stream");
const { pipeline } = require("stream/promises");
const { promisify } = require("util");
const { enterFolder, symlink, tree } = require("./fixtures/files");
const { show, showEach } = require("./fixtures/probe");

enterFolder(["a.txt", "d/one", "d/e/two", "d/f/three", "d/e/g/four", "d/f/h/five"]);
fs.writeFileSync("large", Buffer.alloc(150000, "abcdefg"));
fs.chmodSync("d/f", 0o700);

/** Resolves to all of the callback's arguments. */
const call = (name, ...args) =>
  new Promise((resolve) => fs[name](...args, (error, ...rest) => resolve([error?.message ?? error, ...rest])));

function eventsOf(stream, names) {
  const seen = [];
  names.forEach((name) => stream.on(name, (value) => seen.push(name, value?.length ?? value?.message)));
  return new Promise((resolve) => stream.on("close", () => resolve(seen)));
}
const READ_EVENTS = ["open", "ready", "data", "end", "error"];

show(
  () => fs.readFile("a.txt", "utf8", 1),
  () => fs.stat(1, () => {}),
  () => fs.createReadStream("a.txt", { start: 3, end: 1 }),
  () => fs.createReadStream({}),
);

showEach({
  order: async () => {
    const seen = [];
    const read = call("stat", "a.txt").then(() => seen.push("stat"));
    process.nextTick(() => seen.push("tick"));
    await Promise.resolve().then(() => seen.push("microtask"));
    await read;
    return seen.at(-1);
  },
  readFile: async () => [
    await call("readFile", "a.txt", "utf8"),
    await call("readFile", "none"),
    await call("readFile", "d"),
  ],
  writeFile: async () => [
    await call("writeFile", "w", "x"),
    await call("appendFile", "w", "y", {}),
    await call("readFile", "w"),
  ],
  exists: async () => [await call("exists", "w"), await promisify(fs.exists)("none")],
  descriptors: async () => {
    const [, fd] = await call("open", "w", "r+");
    const results = [await call("write", fd, "abc", 1), await call("read", fd, Buffer.alloc(3), 0, 3, 0)];
    results.push(await promisify(fs.read)(fd, Buffer.alloc(2), 0, 2, 1), await promisify(fs.write)(fd, Buffer.of(65)));
    return [results, await call("read", fd, { buffer: Buffer.alloc(2), position: 0 }), await call("close", fd)];
  },
  readdir: async () => (await call("readdir", "d", { recursive: true }))[1],
  rm: async () => [await call("rm", "d"), await call("rm", "none"), await call("rm", "w")],
  "promises.readdir": () => promises.readdir("d", { recursive: true }),
  "promises.readdir with types": () => promises.readdir("d", { recursive: true, withFileTypes: true }),
  "promises.readFile": () => promises.readFile("none"),
  "promises.readFile aborted": () => promises.readFile("a.txt", { signal: AbortSignal.abort() }),
  "promises.stat": () => promises.stat(5),
  "promises.realpath": () => promises.realpath("none"),
  "promises.writeFile": async () => {
    await promises.writeFile("w", Readable.from(["a", Buffer.from("b")]));
    await promises.appendFile("w", "c");
    return promises.readFile("w", "utf8");
  },
  "promises.cp": async () => (
    await promises.cp("d", "copy", { recursive: true, filter: async (from) => from !== "d/e" }),
    tree("copy")
  ),
  "promises.cp of a folder": () => promises.cp("d", "other"),
  "promises.cp into itself": () => promises.cp("d", "d/e/in", { recursive: true }),
  "promises.cp through a symlink": async () => (
    symlink("d/e", "link"),
    await promises.cp("link", "real", { recursive: true, dereference: true }),
    tree("real")
  ),
  opendir: async () => {
    const dir = await promises.opendir("d", { recursive: true });
    const names = (await Array.fromAsync(dir)).map((entry) => `${entry.parentPath}/${entry.name}`);
    return [dir.path, names.sort(), await dir.close().catch((error) => error.code)];
  },
  "opendir of a file": () => promises.opendir("a.txt"),
  FileHandle: async () => {
    const file = await promises.open("handle", "w+");
    const results = [
      await file.write("one\r\ntwo"),
      await file.writeFile("\nthree"),
      await file.read(Buffer.alloc(3), 0, 3, 1),
    ];
    results.push(await file.truncate(13), await file.chmod(0o600), (await file.stat()).mode);
    await file.close();
    return [results, file.fd, await file.stat().catch((error) => [error.code, error.message])];
  },
  readLines: async () => Array.fromAsync((await promises.open("handle")).readLines()),
  readline: () =>
    Array.fromAsync(
      readline.createInterface({ input: Readable.from(["a\r", "\nb\n\nc\rd", Buffer.of(0xc3), Buffer.of(0xa9)]) }),
    ),
  "read stream": () => eventsOf(fs.createReadStream("large"), READ_EVENTS),
  "read stream of a range": () =>
    fs.createReadStream("large", { start: 2, end: 9, highWaterMark: 3, encoding: "utf8" }).toArray(),
  "read stream of nothing": () => eventsOf(fs.createReadStream("none"), READ_EVENTS),
  "read stream of a folder": () => eventsOf(fs.createReadStream("d"), READ_EVENTS),
  "more read streams than open files": async () => {
    const streams = Array.from({ length: 300 }, () => fs.createReadStream("a.txt", { highWaterMark: 5 }));
    return [...new Set(await Promise.all(streams.map(async (stream) => (await stream.toArray()).join("|"))))];
  },
  "write stream": async () => {
    const stream = fs.createWriteStream("w", { flags: "a" });
    const seen = eventsOf(stream, ["open", "ready", "finish", "error"]);
    stream.write("é");
    stream.end("21", "hex");
    return [stream.pending, await seen, stream.bytesWritten, stream.path, fs.readFileSync("w", "utf8")];
  },
  "write stream to nowhere": () => pipeline(Readable.from(["x"]), fs.createWriteStream("none/x")),
  pipeline: async () => (
    await pipeline(fs.createReadStream("large"), fs.createWriteStream("w")),
    fs.readFileSync("w").equals(fs.readFileSync("large"))
  ),
  "applied constructor": async () => {
    const stream = Object.create(fs.ReadStream.prototype);
    fs.ReadStream.call(stream, "a.txt", "utf8");
    return [
      stream instanceof fs.ReadStream,
      stream instanceof Readable,
      stream.constructor === fs.ReadStream,
      await stream.toArray(),
    ];
  },
});
