// Reads a stream line by line. There is no terminal, and nobody to ask a question of.

import { EventEmitter, on } from "node:events";
import type { ReadLineOptions } from "node:readline";
import { StringDecoder } from "node:string_decoder";

import { builtin, unsupported } from "#core";
import { refusals } from "#internal/placeholders";

const LINE_END = /\r\n|[\n\r\u2028\u2029]/;

class Interface extends EventEmitter {
  readonly input: NodeJS.ReadableStream;
  readonly terminal = false;
  closed = false;
  paused = false;
  readonly #decoder = new StringDecoder("utf8");
  #partialLine = "";
  #endedInReturn = false;

  constructor(given: ReadLineOptions | NodeJS.ReadableStream) {
    super();
    const options = "input" in given ? given : { input: given };
    if (options.terminal) {
      throw unsupported("`readline` on a terminal");
    }
    const listeners = Object.entries({
      data: (chunk: string | Buffer) => this.#receive(chunk),
      end: () => this.#finish(),
      error: (error: Error) => this.emit("error", error),
    });
    this.input = options.input;
    listeners.forEach(([event, listener]) => this.input.on(event, listener));
    this.once("close", () => listeners.forEach(([event, listener]) => this.input.removeListener(event, listener)));
    options.signal?.addEventListener("abort", () => this.close(), { once: true });
    this.input.resume();
  }

  #receive(chunk: string | Buffer): void {
    const text = this.#decoder.write(chunk);
    const lines = (this.#endedInReturn ? text.replace(/^\n/, "") : text).split(LINE_END);
    this.#endedInReturn = text.endsWith("\r");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() as string;
    for (const line of lines) {
      this.emit("line", line);
    }
  }

  #finish(): void {
    if (this.#partialLine !== "") {
      this.emit("line", this.#partialLine);
    }
    this.close();
  }

  pause(): this {
    if (!this.paused) {
      this.paused = true;
      this.input.pause();
      this.emit("pause");
    }
    return this;
  }

  resume(): this {
    if (this.paused) {
      this.paused = false;
      this.input.resume();
      this.emit("resume");
    }
    return this;
  }

  close(): void {
    if (!this.closed) {
      this.pause();
      this.closed = true;
      this.emit("close");
    }
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.asyncIterator](): AsyncGenerator<string> {
    // The listener is added now, and not at the first `next`, so that no line is lost.
    const events = on(this, "line", { close: ["close"] });
    return (async function* () {
      for await (const [line] of events) {
        yield line;
      }
    })();
  }
}
Object.assign(
  Interface.prototype,
  refusals("readline.Interface", "getCursorPos getPrompt prompt question setPrompt write"),
);

export default {
  ...refusals("readline", "clearLine clearScreenDown cursorTo emitKeypressEvents moveCursor"),
  Interface,
  createInterface: (options: ReadLineOptions) => new Interface(options),
  get promises(): unknown {
    return builtin("readline/promises");
  },
};
