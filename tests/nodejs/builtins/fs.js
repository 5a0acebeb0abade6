// The synchronous functions of `fs`, with their errors.
// case: {"options": {"grants": {"commands": ["ln", "rm"]}}}

const fs = require("fs");
const { pathToFileURL } = require("url");
const { enterFolder, mode, symlink, tree } = require("./fixtures/files");
const { show } = require("./fixtures/probe");

const root = enterFolder(["a.txt", "B.txt", "é.txt", "_x", "d/one", "d/e/two", "d/f/three", "d/e/g/four", "empty/"]);
symlink("a.txt", "to-file");
symlink("d/e", "to-folder");
symlink("nowhere", "dangling");
symlink("loop", "loop");
const local = (path) => path.replace(root, "");

function fields(run) {
  try {
    run();
  } catch (error) {
    return [local(error.message), local(JSON.stringify({ ...error }))];
  }
}

function withFile(path, flags, use) {
  const fd = fs.openSync(path, flags);
  try {
    return use(fd);
  } finally {
    fs.closeSync(fd);
  }
}

show(
  () => fs.readFileSync("a.txt"),
  () => ["utf8", "hex", "base64", "latin1", { encoding: "utf16le" }].map((how) => fs.readFileSync("é.txt", how)),
  () => [Buffer.from("a.txt"), pathToFileURL("a.txt"), "to-folder/../one"].map((path) => fs.readFileSync(path, "utf8")),
  () => (fs.writeFileSync("bad", Buffer.of(0xef, 0xbb, 0xbf, 0xff, 0xe2, 0x82, 65)), fs.readFileSync("bad", "utf8")),
  () => (fs.writeFileSync("w", "6869", "hex"), fs.appendFileSync("w", "\ud800!"), fs.readFileSync("w")),
  () => (fs.writeFileSync("w", new Uint16Array([1, 2, 3]).subarray(1)), fs.readFileSync("w")),
  () => (
    fs.writeFileSync("w", Buffer.alloc(3e6, "xyz")),
    [fs.readFileSync("w").length, fs.readFileSync("w", "utf8").slice(-4)]
  ),
  () => (fs.truncateSync("w", 4), fs.truncateSync("w", 6), fs.readFileSync("w")),
  () => (fs.writeFileSync("/dev/null", "x"), fs.readFileSync("/dev/null", "utf8")),
  () => fs.readFileSync("a.txt", "nothing"),
  () => fs.readFileSync(),
  () => fs.readFileSync("a\0b"),
  () => fs.writeFileSync("w", 1),
  () => fs.writeFileSync("w", "", { flag: "wx" }),
  () => fs.openSync("w", "q"),
  () => fields(() => fs.readFileSync("none")),
  () => fields(() => fs.renameSync("none", "other")),
);

const FAILING = ["none", "none/x", "a.txt/x", "", "loop", "dangling"];
for (const name of [
  "readFileSync",
  "statSync",
  "lstatSync",
  "readdirSync",
  "readlinkSync",
  "accessSync",
  "rmdirSync",
  "truncateSync",
]) {
  for (const path of [...FAILING, "d", "B.txt"]) {
    console.log(name, path, fields(() => fs[name](path))?.[0]);
  }
}
for (const path of [...FAILING.slice(0, 5), "d"]) {
  console.log(path, fields(() => fs.copyFileSync(path, "copy"))?.[0], fields(() => fs.chmodSync(path, 0o755))?.[0]);
}
for (const path of FAILING) {
  console.log(path, fields(() => fs.realpathSync(path))?.[0], fields(() => fs.realpathSync.native(path))?.[0]);
}

show(
  () => [...FAILING, "d", "to-file", 1, undefined, "a\0"].map(fs.existsSync),
  () => ["none", "a.txt/x"].map((path) => fs.statSync(path, { throwIfNoEntry: false })),
  () =>
    ["a.txt", "d", "to-file"]
      .map((path) => fs.lstatSync(path))
      .map((s) => [s.isFile(), s.isDirectory(), s.isSymbolicLink(), s.mode, s.nlink, s.uid, s.gid]),
  () => [Object.keys(fs.statSync("a.txt")), Object.keys(fs.statSync("a.txt", { bigint: true }))],
  () => [
    fs.statSync("to-file").size,
    fs.statSync("a.txt", { bigint: true }).size,
    fs.statSync("d") instanceof fs.Stats,
  ],
  () => [
    fs.statSync("to-file").ino === fs.statSync("a.txt").ino,
    fs.statSync("B.txt").ino === fs.statSync("a.txt").ino,
  ],
  () => (
    fs.utimesSync("a.txt", 1000.5, new Date(1234567890123)),
    [fs.statSync("a.txt").atimeMs, fs.statSync("a.txt").mtime]
  ),
  () => (fs.utimesSync("d", "5", 6), fs.statSync("d", { bigint: true }).mtimeNs),
  () => fs.utimesSync("d", {}, 6),
  () =>
    ["to-file", "to-folder/g/..", "to-folder/..", "d//e/./"].map((path) => [
      local(fs.realpathSync(path)),
      local(fs.realpathSync.native(path)),
    ]),
  () => [fs.readlinkSync("to-folder"), fs.readlinkSync("to-folder", "buffer")],
  () => fs.readdirSync("."),
  () => fs.readdirSync("d", "buffer"),
  () => (symlink("../f", "d/e/link"), fs.readdirSync("d", { recursive: true })),
  () =>
    fs
      .readdirSync("./d/", { recursive: true, withFileTypes: true })
      .map((entry) => [entry, entry.isFile(), entry.isSymbolicLink()]),
  () =>
    ["m/n/o", "m/n/o", "m/n/p/", "m/q/../r", `${root}/m/s/t`].map((path) =>
      local(`${fs.mkdirSync(path, { recursive: true })}`),
    ),
  () => fs.mkdirSync("d"),
  () => fs.mkdirSync("none/x"),
  () => fs.mkdirSync("a.txt", { recursive: true }),
  () => fs.mkdirSync("a.txt/x/y", { recursive: true }),
  () => [/^t-\w{6}$/.test(fs.mkdtempSync("t-")), mode(fs.mkdtempSync("t-"))],
  () => fs.unlinkSync("d"),
  () => fs.rmSync("none"),
  () => fs.rmSync("m"),
  () => (fs.rmSync("none", { force: true }), fs.rmSync("m", { recursive: true }), fs.existsSync("m")),
  () => (fs.linkSync("a.txt", "hard"), fs.renameSync("hard", "moved"), fs.statSync("moved").nlink),
  () => fs.linkSync("a.txt", "moved"),
  () => fs.renameSync("empty", "d"),
  () => fs.renameSync("moved", "d"),
  () => fs.copyFileSync("a.txt", "B.txt", fs.constants.COPYFILE_EXCL),
  () => (fs.copyFileSync("a.txt", "a.txt"), fs.readFileSync("a.txt", "utf8")),
);

show(
  () =>
    [0o600, 0o755, "444", 0o777].map((bits) => (fs.writeFileSync(`p${bits}`, "x", { mode: bits }), mode(`p${bits}`))),
  () => (fs.writeFileSync("a.txt", "again", { mode: 0o600 }), mode("a.txt")),
  () => (fs.mkdirSync("private/inner", { mode: 0o750, recursive: true }), [mode("private"), mode("private/inner")]),
  () => (fs.chmodSync("to-file", 0o751), fs.copyFileSync("a.txt", "copy"), [mode("a.txt"), mode("copy")]),
  () => withFile("copy", "r", (fd) => (fs.fchmodSync(fd, "640"), fs.fstatSync(fd).mode)),
  () => fs.accessSync("a.txt", fs.constants.R_OK | fs.constants.X_OK),
  () => fs.accessSync("copy", fs.constants.X_OK),
  () => fs.chmodSync("copy", "rwx"),
);

const target = Buffer.alloc(6, ".");
show(
  () =>
    withFile("io", "w+", (fd) => [
      fs.writeSync(fd, "héllo"),
      fs.writeSync(fd, Buffer.from("0123456789"), 2, 5),
      fs.writeSync(fd, "X", 0),
      fs.writeSync(fd, "21", null, "hex"),
    ]),
  () =>
    withFile("io", "r", (fd) => [
      fs.readSync(fd, target, 1, 2),
      fs.readSync(fd, target, { offset: 3, position: 7n }),
      fs.readFileSync(fd, "latin1"),
      fs.readSync(fd, target),
      `${target}`,
    ]),
  () =>
    withFile("io", "a+", (fd) => [
      fs.writeSync(fd, "end", 0),
      fs.writevSync(fd, [Buffer.from("a"), Buffer.from("b")]),
      fs.readvSync(fd, [target, target], 5),
      `${target}`,
    ]),
  () =>
    withFile(
      "io",
      "r+",
      (fd) => (
        fs.ftruncateSync(fd, 3),
        fs.fsyncSync(fd),
        fs.fdatasyncSync(fd),
        fs.futimesSync(fd, 1, 2),
        [fs.fstatSync(fd).size, fs.fstatSync(fd).mtimeMs]
      ),
    ),
  () => withFile("io", "r", (fd) => fs.writeSync(fd, "x")),
  () => withFile("io", "r", (fd) => fs.ftruncateSync(fd)),
  () => withFile("io", "r", (fd) => fs.readSync(fd, target, 2, 9, 0)),
  () => withFile("io", "a", (fd) => fs.readSync(fd, target)),
  () => withFile("io", "r", (fd) => (fs.unlinkSync("io"), [fs.fstatSync(fd).mode, fs.fstatSync(fd).size])),
  () => withFile("d", "r", (fd) => fs.fstatSync(fd).isDirectory()),
  () => fs.openSync("d", "w"),
  () => fs.openSync("a.txt", fs.constants.O_DIRECTORY),
  () => fs.openSync("to-file", fs.constants.O_NOFOLLOW),
  () => fs.closeSync(9999),
  () => fs.fstatSync(-1),
);

/** The words of these errors are the C++ library's. */
const code = (run) => fields(run)?.[1].match(/"code":"(\w+)"/)[1];
fs.mkdirSync("source/secret", { recursive: true, mode: 0o700 });
fs.writeFileSync("source/secret/run", "x", { mode: 0o755 });
fs.writeFileSync("source/skip", "y");
fs.utimesSync("source/skip", 7, 8);
show(
  () => (fs.cpSync("source", "c1/deep", { recursive: true }), tree("c1")),
  () => (fs.cpSync("source", "c2", { recursive: true, filter: (from) => !from.endsWith("skip") }), tree("c2")),
  () => (fs.cpSync("source", "c2", { recursive: true, preserveTimestamps: true }), fs.statSync("c2/skip").mtimeMs),
  () => (fs.cpSync("a.txt", "c2/skip", { force: false }), fs.readFileSync("c2/skip", "utf8")),
  () => code(() => fs.cpSync("a.txt", "c2/skip", { force: false, errorOnExist: true })),
  () =>
    [
      ["source", "c3"],
      ["none", "c3"],
      ["a.txt", "a.txt"],
    ].map((pair) => code(() => fs.cpSync(...pair))),
  () =>
    [
      ["source", "source/in"],
      ["source", "a.txt"],
      ["a.txt", "c2"],
    ].map((pair) => code(() => fs.cpSync(...pair, { recursive: true }))),
);

// The sandbox refuses the setuid bit after it has opened the file, and allows fewer open files than this.
for (let index = 0; index < 300; index++) {
  code(() => fs.writeFileSync(`setuid-${index}`, "", { mode: 0o4644 }));
}
show(() => fs.writeFileSync("after-the-refusals", ""));
