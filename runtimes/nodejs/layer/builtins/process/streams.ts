// The standard streams. They are not `stream`'s classes, which take long to load, but can be piped to.

import EventEmitter from "node:events";

import { builtin, host, nextTick } from "#core";

type Done = (error?: Error | null) => void;

export class OutputStream extends EventEmitter {
  readonly writable = true;
  readonly fd: 1 | 2;

  constructor(descriptor: 1 | 2) {
    super();
    this.fd = descriptor;
  }

  write(chunk: string | Uint8Array, encoding?: BufferEncoding | Done, done?: Done): boolean {
    const isEncoded = typeof chunk === "string" && typeof encoding === "string";
    host.write(this.fd, isEncoded ? Buffer.from(chunk, encoding) : chunk);
    const callback = typeof encoding === "function" ? encoding : done;
    if (callback) {
      nextTick(() => callback(null));
    }
    return true;
  }

  /** Takes `(chunk?, encoding?, callback?)`. */
  end(...args: unknown[]): this {
    const callback = typeof args.at(-1) === "function" ? (args.pop() as Done) : undefined;
    const [chunk, encoding] = args as [(string | Uint8Array | null)?, BufferEncoding?];
    if (chunk !== undefined && chunk !== null) {
      this.write(chunk, encoding);
    }
    nextTick(() => {
      callback?.(null);
      this.emit("finish");
    });
    return this;
  }

  cork(): void {}

  uncork(): void {}
}

/** Pulumi gives a program no input. */
export function emptyInput(): NodeJS.ReadableStream {
  const { Readable } = builtin("stream") as unknown as typeof import("node:stream");
  return Object.assign(Readable.from([], { objectMode: false }), { fd: 0 });
}
