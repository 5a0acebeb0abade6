// The asynchronous functions of `child_process`.
//
// The host runs a command from its start to its end in one call. So a child starts in the task after the one that made
// it, or when its input has ended if it is being given any, and all of its events come once it has exited.

import { EventEmitter } from "node:events";
import { Readable, Writable } from "node:stream";

import { callHost, codedError, currentSite, defer, nextTick, runWith, unsupported } from "#core";
import { asBuffer, checkString } from "#internal/argument-checks";
import {
  checkCommand,
  DEFAULT_MAX_BUFFER,
  prepare,
  PROCESS_ID,
  spawnError,
  withShell,
  type Command,
  type Reply,
} from "#internal/commands";
import { errnoOf } from "#internal/system-errors";
import { AbortError } from "#internal/validate";

const LIVE_HELP = "give the command all of its input at once, end `stdin`, and wait for it to exit";

function outputPipe(): Readable {
  return new Readable({ read() {} });
}

/** The children that are waiting for their input to end. */
const starved = new Set<ChildProcess>();

function failStarved(): void {
  for (const child of starved) {
    starved.delete(child);
    child.emit("error", unsupported(`leaving the input of \`${child.spawnfile}\` open`, LIVE_HELP));
  }
}

export class ChildProcess extends EventEmitter {
  connected = false;
  signalCode: string | null = null;
  exitCode: number | null = null;
  killed = false;
  spawnfile: string;
  spawnargs: string[];
  pid: number | undefined = PROCESS_ID;
  stdin: Writable | null;
  stdout: Readable | null;
  stderr: Readable | null;
  stdio: (Writable | Readable | null)[];
  readonly #command: Command;
  readonly #steps: ReturnType<typeof prepare>;
  readonly #site = currentSite();
  readonly #input: Buffer[] = [];
  #state: "waiting" | "running" | "exited" = "waiting";
  #isFed = false;

  constructor(command?: Command) {
    super();
    if (!command) {
      throw unsupported("`new ChildProcess()`", "call `spawn`");
    }
    this.#command = command;
    this.#steps = prepare(command);
    this.spawnfile = command.file;
    this.spawnargs = [command.file, ...command.args];
    this.stdin = command.stdio[0] === "pipe" ? this.#inputPipe() : null;
    this.stdout = command.stdio[1] === "pipe" ? outputPipe() : null;
    this.stderr = command.stdio[2] === "pipe" ? outputPipe() : null;
    this.stdio = [this.stdin, this.stdout, this.stderr];
    this.#watch(command.options.signal);
    defer(() => (this.#isFed && !this.stdin?.closed ? this.#awaitInput() : this.#start()));
  }

  #inputPipe(): Writable {
    const pipe = new Writable({
      write: (chunk: Buffer, _encoding, done) => {
        if (this.#state !== "waiting" && chunk.length > 0) {
          throw unsupported(`writing to \`${this.spawnfile}\` after it has started`, LIVE_HELP);
        }
        this.#isFed = true;
        this.#input.push(Buffer.from(chunk));
        done();
      },
    });
    return pipe.on("pipe", () => (this.#isFed = true));
  }

  #awaitInput(): void {
    if (starved.size === 0) {
      process.off("beforeExit", failStarved).once("beforeExit", failStarved);
    }
    starved.add(this);
    this.stdin?.once("close", () => {
      starved.delete(this);
      this.#start();
    });
  }

  #watch(signal: AbortSignal | undefined): void {
    const abort = (): void => {
      if (this.kill()) {
        this.emit("error", new AbortError(signal));
      }
    };
    if (signal?.aborted) {
      nextTick(abort);
    } else {
      signal?.addEventListener("abort", abort, { once: true });
    }
  }

  #start(): void {
    if (this.#state !== "waiting") {
      return;
    }
    this.#state = "running";
    const running = runWith({ site: this.#site }, async () => {
      const steps = this.#steps(this.#isFed ? Buffer.concat(this.#input) : undefined);
      let step = steps.next();
      while (!step.done) {
        step = steps.next(await callHost("process", step.value));
      }
      return step.value;
    });
    running.then(
      (reply) => defer(() => this.#end(reply)),
      (error) => defer(() => this.#fail(error, errnoOf("EACCES"))),
    );
  }

  #end(reply: Reply): void {
    if ("error" in reply) {
      return this.#fail(spawnError(reply.error, "spawn", this.#command), errnoOf(reply.error));
    }
    this.#state = "exited";
    this.emit("spawn");
    for (const [pipe, output] of [
      [this.stdout, reply.stdout],
      [this.stderr, reply.stderr],
    ] as const) {
      if (output.length > 0) {
        pipe?.push(asBuffer(output));
      }
    }
    defer(() => {
      this.killed ||= reply.timedOut;
      this.exitCode = reply.status;
      this.signalCode = reply.signal;
      this.emit("exit", this.exitCode, this.signalCode);
      this.#close();
    });
  }

  #fail(error: Error, exitCode: number): void {
    this.#state = "exited";
    this.pid = undefined;
    this.exitCode = exitCode;
    this.#close();
    this.emit("error", error);
  }

  #close(): void {
    this.stdin?.destroy();
    const pipes = [this.stdout, this.stderr].filter((pipe) => pipe !== null && !pipe.closed) as Readable[];
    let open = pipes.length + 1;
    const closed = (): void => {
      if (--open === 0) {
        this.emit("close", this.exitCode, this.signalCode);
      }
    };
    for (const pipe of pipes) {
      pipe.once("close", closed).push(null);
      // As in Node, output that nothing reads is dropped.
      if (pipe.listenerCount("readable") === 0) {
        nextTick(() => pipe.resume());
      }
    }
    nextTick(closed);
  }

  kill(signal: string | number = "SIGTERM"): boolean {
    if (this.#state === "exited") {
      return false;
    }
    if (this.#state === "running" || (signal !== "SIGTERM" && signal !== "SIGKILL")) {
      throw unsupported(`sending a signal to \`${this.spawnfile}\``, "use the option `timeout`");
    }
    starved.delete(this);
    this.#state = "exited";
    this.killed = true;
    defer(() =>
      this.#end({ status: null, signal, timedOut: false, stdout: new Uint8Array(), stderr: new Uint8Array() }),
    );
    return true;
  }

  ref(): void {}

  unref(): never {
    throw unsupported("a command that outlives the program");
  }

  [Symbol.dispose](): void {
    this.kill();
  }
}

export function spawn(...[file, args, options]: unknown[]): ChildProcess {
  return new ChildProcess(checkCommand(file, args, options));
}

export function execFile(...given: unknown[]): ChildProcess {
  const callback = given.find((argument) => typeof argument === "function");
  const [file, args, options] = given.map((argument) => (argument === callback ? undefined : argument));
  const command = checkCommand(file, args, options);
  const child = new ChildProcess({ ...command, stdio: ["pipe", "pipe", "pipe"] });
  const { encoding = "utf8", maxBuffer = DEFAULT_MAX_BUFFER } = command.options;
  let failure: Error | undefined;

  const collectors = (["stdout", "stderr"] as const).map((name) => {
    const isText = Buffer.isEncoding(encoding as string);
    const chunks: (string | Buffer)[] = [];
    if (isText) {
      child[name]?.setEncoding(encoding as BufferEncoding);
    }
    child[name]?.on("data", (chunk: string | Buffer) => {
      if (Buffer.byteLength(chunk, isText ? (encoding as BufferEncoding) : undefined) > maxBuffer) {
        failure ??= codedError("ERR_CHILD_PROCESS_STDIO_MAXBUFFER", `${name} maxBuffer length exceeded`, RangeError);
      }
      chunks.push(chunk.slice(0, maxBuffer));
    });
    return () => (typeof chunks[0] === "string" || isText ? chunks.join("") : Buffer.concat(chunks as Buffer[]));
  });

  let isReported = false;
  const report = (): void => {
    if (isReported) {
      return;
    }
    isReported = true;
    const [stdout, stderr] = collectors.map((collected) => collected());
    const cmd = [file, ...(Array.isArray(args) ? args : [])].join(" ");
    if (!failure && child.exitCode !== 0) {
      const details = { code: child.exitCode, killed: child.killed, signal: child.signalCode };
      failure = Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), details);
    }
    callback?.(failure ? Object.assign(failure, { cmd }) : null, stdout, stderr);
  };
  return child.on("close", report).on("error", (error) => {
    failure = error;
    report();
  });
}

export function exec(...[line, ...rest]: unknown[]): ChildProcess {
  const callback = rest.find((argument) => typeof argument === "function");
  return execFile(checkString("command", line), [], withShell(rest[0] === callback ? undefined : rest[0]), callback);
}
