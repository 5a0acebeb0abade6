// The synchronous functions of `child_process`, and what the others share with them.

import { callHostSync } from "#core";
import { asBuffer, checkData, checkString } from "#internal/argument-checks";

import { checkCommand, DEFAULT_MAX_BUFFER, type Command, type Options } from "./commands/command";
import { prepare, PROCESS_ID, spawnError, type Reply } from "./commands/running";

export { checkCommand, DEFAULT_MAX_BUFFER, prepare, PROCESS_ID, spawnError, type Command, type Reply };

type Output = string | Buffer | null;

interface Result {
  error?: Error;
  status: number | null;
  signal: string | null;
  output: Output[] | null;
  pid: number;
  stdout: Output | undefined;
  stderr: Output | undefined;
}

function run(command: Command): Result {
  const { encoding, input, maxBuffer = DEFAULT_MAX_BUFFER } = command.options;
  const isText = encoding && encoding !== "buffer";
  const given = input ? checkData("options.stdio[0]", input, isText ? encoding : undefined) : undefined;
  const stdio = given ? (command.stdio.with(0, "pipe") as Command["stdio"]) : command.stdio;
  const start = prepare({ ...command, stdio });
  const steps = start(typeof given === "string" ? Buffer.from(given) : given);
  let step = steps.next();
  while (!step.done) {
    step = steps.next(callHostSync("process", step.value));
  }
  const reply = step.value;
  if ("error" in reply) {
    const error = spawnError(reply.error, "spawnSync", command);
    return { error, status: null, signal: null, output: null, pid: 0, stdout: undefined, stderr: undefined };
  }
  const piped = [reply.stdout, reply.stderr].map((bytes, index) =>
    command.stdio[index + 1] === "pipe" ? asBuffer(bytes) : null,
  );
  const [stdout, stderr] = piped.map((bytes) =>
    bytes && isText ? bytes.toString(encoding as BufferEncoding) : bytes,
  ) as [Output, Output];
  const result = {
    status: reply.status,
    signal: reply.signal,
    output: [null, stdout, stderr],
    pid: PROCESS_ID,
    stdout,
    stderr,
  };
  const isTooLong = piped.reduce((size, bytes) => size + (bytes?.length ?? 0), 0) > maxBuffer;
  const code = reply.timedOut ? "ETIMEDOUT" : isTooLong && "ENOBUFS";
  return code ? { error: spawnError(code, "spawnSync", command), ...result } : result;
}

function outputOf(command: Command, shown: string): Output | undefined {
  const result = run(command);
  if (!command.options.stdio && result.stderr?.length) {
    process.stderr.write(result.stderr);
  }
  if (result.error || result.status !== 0) {
    const details = result.stderr?.length ? `\n${result.stderr}` : "";
    throw Object.assign(result.error ?? new Error(`Command failed: ${shown}${details}`), result);
  }
  return result.stdout;
}

export function spawnSync(...[file, args, options]: unknown[]): Result {
  return run(checkCommand(file, args, options));
}

export function execFileSync(...[file, args, options]: unknown[]): Output | undefined {
  return outputOf(checkCommand(file, args, options), [file, ...(Array.isArray(args) ? args : [])].join(" "));
}

/** The options of `exec` and `execSync`, which always use a shell. */
export function withShell(options: unknown): Options {
  const { shell } = (options ?? {}) as Options;
  return { ...(options as Options), shell: typeof shell === "string" ? shell : true };
}

export function execSync(...[line, options]: unknown[]): Output | undefined {
  return outputOf(checkCommand(checkString("command", line), [], withShell(options)), line as string);
}
