// Paths of both kinds, on random input.

const path = require("path");
const { sample, show, text } = require("./fixtures/probe");

const PIECES = {
  posix: ["/", "/", "/", ".", "..", "a", "bc", ".d", "e.f", " ", "\\"],
  win32: ["/", "\\", "\\", ".", "..", "a", "Bc", "bc", ".d", "e.f"],
};

for (const kind of ["posix", "win32"]) {
  const start = () => (kind === "win32" ? text(["C:", "d:", "C:\\", "\\\\host\\share\\", "x"], 1) || "\\y" : "");
  const some = () => start() + text(PIECES[kind], 6);
  const rooted = () => (kind === "win32" ? "C:\\" : "/") + text(PIECES[kind], 6);
  for (const name of ["normalize", "dirname", "basename", "extname", "parse", "isAbsolute"]) {
    sample(`${kind}.${name}`, 150, () => [some()], path[kind][name]);
  }
  sample(`${kind}.basename`, 200, () => [some(), text(["a", ".f", "c", "bc", "."], 2)], path[kind].basename);
  sample(`${kind}.join`, 150, () => [some(), text(PIECES[kind], 3), text(PIECES[kind], 3)], path[kind].join);
  sample(
    `${kind}.resolve`,
    150,
    () => [rooted(), text(PIECES[kind].slice(3), 3), some().replace("d:", "")],
    path[kind].resolve,
  );
  sample(`${kind}.relative`, 150, () => [rooted(), rooted()], path[kind].relative);
  sample(`${kind}.toNamespacedPath`, 20, () => [rooted()], path[kind].toNamespacedPath);
  sample(`${kind}.format`, 50, () => [path[kind].parse(some())], path[kind].format);
}

show(
  () => [path.resolve(), path.resolve(""), path.resolve("a/..")].map((each) => each === process.cwd()),
  () => path.relative("a/b", "c"),
  () => [path.join(), path.join("", ""), path.parse("/.."), path.parse("/."), path.parse("//a")],
  () => path.format({ name: "a", ext: "txt", root: "/" }),
  () => [
    path.posix === path,
    require("path/posix") === path,
    require("path/win32") === path.win32,
    path.win32.posix === path,
  ],
  () => path.join("a", undefined),
  () => path.join("a", { promise: 1 }),
  () => path.resolve("a", 1),
  () => path.basename("a", null),
  () => path.dirname(() => 1),
  () => path.format("a string of 28 characters..."),
);
