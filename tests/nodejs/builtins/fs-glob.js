// Globs, with their order, on random patterns.
// case: {"options": {"grants": {"commands": ["ln", "rm"]}}}

const fs = require("fs");
const { enterFolder, symlink } = require("./fixtures/files");
const { below, pick, sample, show, showEach } = require("./fixtures/probe");

const root = enterFolder([
  "x.js",
  "y.ts",
  ".h",
  "a/x.js",
  "a/b/x.js",
  "a/b/y.ts",
  "a/a/z",
  "a/.d/x.js",
  "b/x.js",
  "b/a/b/y.ts",
  "c/",
]);
symlink("../a/b", "b/link");

const PARTS = ["*", "*", "**", "**", "a", "b", "*.js", "x.js", "{a,b}", "?", ".*", "[bc]", "*.{js,ts}", "link"];
const pattern = () =>
  pick(["", "", "", "./"]) +
  Array.from({ length: 1 + below(3) }, () => pick(PARTS)).join("/") +
  pick(["", "", "", "/"]);

sample("glob", 200, () => [pattern()], fs.globSync);
sample("several", 20, () => [[pattern(), pattern()]], fs.globSync);
sample("excluding", 40, () => [pattern(), { exclude: [pick(["a", "a/**", "**/b", "**/*.js", "*/b/*"])] }], fs.globSync);
sample(
  "asking",
  40,
  () => [pattern(), pick(["a", "b", "x.js", "a/b"])],
  (text, name) => fs.globSync(text, { exclude: (path) => path === name }),
);

show(
  () => fs.globSync("**/*.js", { cwd: "a" }),
  () => fs.globSync("../b/*", { cwd: `${root}/a` }),
  () => fs.globSync(`${root}/a/**/*.ts`).map((path) => path.replace(root, "")),
  () => fs.globSync("a/*", { withFileTypes: true }).map((entry) => [entry.name, entry.parentPath, entry.isFile()]),
  () => fs.globSync("none/*"),
  () => fs.globSync(1),
);
showEach({ promises: () => Array.fromAsync(fs.promises.glob("**/*.js")) });
