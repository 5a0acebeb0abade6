// Commands: their results, their errors, and what they are given.
// case: {"options": {"grants": { "commands": ["/bin/sh", "sh", "cat", "echo", "false", "ls", "pwd",
//        "printenv", "rm", "sleep", "no-such-tool", "./tool", "./plain", "./bin/inner"], "write": ["."]}}}

const { exec, execFile, execFileSync, execSync, spawn, spawnSync, ChildProcess } = require("child_process");
const fs = require("fs");
const { Readable } = require("stream");
const { promisify } = require("util");
const { json, showEach } = require("./fixtures/probe");

fs.mkdirSync("bin");
fs.writeFileSync("tool", '#!/bin/sh\nfor word; do echo "[$word]"; done\n', { mode: 0o755 });
fs.writeFileSync("bin/inner", "#!/bin/sh\necho inner\n", { mode: 0o755 });
fs.writeFileSync("plain", "echo no");

const withoutPid = ({ pid, ...rest }) => ({ ...rest, hasPid: Boolean(pid) });
const described = (error) => [error.message, withoutPid({ ...error, error: undefined })];
const text = { encoding: "utf8" };

function show(...functions) {
  for (const run of functions) {
    let result;
    try {
      result = run();
    } catch (error) {
      result = described(error);
    }
    console.log(String(run).replace(/\s+/g, " ").slice(6, 90), "->", json(result));
  }
}

show(
  () => execSync("echo one   two"),
  () => execSync(`./tool a'b c'"d e" '' x\\ y HEAD~1 a#b --k=v é`, text),
  () => execSync("./tool $UNSET$0 ~nobody-here b* # comment", text),
  () => execSync("echo -n 'a\\tb' | cat", text),
  () => execSync("./inner", { ...text, cwd: "bin" }),
  () => execSync("no-such-tool x", { stdio: "pipe", ...text }),
  () => execSync("./plain", { stdio: "pipe", ...text }),
  () => execSync("echo out; echo err >&2; exit 3", text),
  () => execSync("false"),
  () => execSync("ls", { cwd: "none" }),
  () => execSync("echo shown", { stdio: "inherit" }),
  () => execSync("printenv PWD", { cwd: "bin", ...text }).endsWith("/bin\n"),
  () => execFileSync("cat", { input: Buffer.of(0, 255) }),
  () => execFileSync("cat", [], { input: "6869", encoding: "hex" }),
  () => execFileSync("no-such-tool", ["a"]),
  () => execFileSync("sh", ["-c", "kill -KILL $$"], text),
  () => execFileSync("sleep", ["30"], { timeout: 20, ...text }),
  () => withoutPid(spawnSync("sh", ["-c", "echo a; echo b >&2; exit 2"], text)),
  () => withoutPid(spawnSync("echo", ["a"], { stdio: "ignore" })),
  () => withoutPid(spawnSync("echo", ["a", "b"], { shell: false, ...text })),
  () => described(spawnSync("./plain").error),
  () => spawnSync("echo", ["long"], { maxBuffer: 2 }).error.code,
  () => spawnSync(""),
  () => spawnSync("echo", "a"),
  () => spawnSync("echo", ["a\0"]),
  () => execFileSync("printenv", { env: { A: 1, B: undefined, C: "é" }, ...text }),
  () =>
    execFileSync("printenv", ["A", "HOME"], { env: { ...process.env, A: "added" }, ...text })
      .split("\n")
      .map((line) => line.slice(0, 1)),
  () => ((process.env.SET = "later"), execSync("printenv SET", text)),
  () => (delete process.env.HOME, spawnSync("printenv", ["HOME"]).status),
  () => (
    execFileSync("cat", { stdio: [fs.openSync("plain"), fs.openSync("copy", "w")] }),
    fs.readFileSync("copy", "utf8")
  ),
);

function eventsOf(child) {
  const seen = [];
  const output = child.stdout
    ?.toArray()
    .then(Buffer.concat)
    .then(String, () => "");
  for (const name of ["spawn", "exit", "error", "close"]) {
    child.on(name, (first, second) => seen.push([name, first?.message ?? first, second]));
  }
  return new Promise((resolve) =>
    child.on("close", async () => resolve([seen, await output, child.exitCode, child.killed])),
  );
}

const run = (...args) => promisify(exec)(...args).catch(described);

showEach({
  exec: () => run("echo a; echo b >&2"),
  "exec as bytes": () => run("echo a", { encoding: "buffer" }),
  "exec that fails": () => run("echo a; echo b >&2; exit 4"),
  "exec of nothing": () => run("no-such-tool"),
  "exec with a timeout": () => promisify(execFile)("sleep", ["30"], { timeout: 20 }).catch(described),
  "exec with too much output": () => run("echo abcdef", { maxBuffer: 3 }),
  "execFile of nothing": () => promisify(execFile)("no-such-tool", ["a"]).catch(described),
  "execFile with input": () =>
    new Promise((resolve) => execFile("cat", (...results) => resolve(results)).stdin.end("fed")),
  "promise's child": async () => promisify(execFile)("echo").child instanceof ChildProcess,
  spawn: () => eventsOf(spawn("sh", ["-c", "echo a; exit 1"])),
  "spawn of nothing": () => eventsOf(spawn("no-such-tool")),
  "spawn with slow input": () => {
    const child = spawn("cat");
    Readable.from(["a", "b"])
      .map((chunk) => new Promise((resolve) => setTimeout(resolve, 2, chunk)))
      .pipe(child.stdin);
    return eventsOf(child);
  },
  "spawn that inherits": () => eventsOf(spawn("echo", ["shown"], { stdio: "inherit" })),
  "spawn that is killed at once": () => {
    const child = spawn("sleep", ["30"]);
    child.kill();
    return eventsOf(child);
  },
});
