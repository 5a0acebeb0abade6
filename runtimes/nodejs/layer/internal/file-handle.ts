// The `FileHandle` of `fs/promises`.

import { EventEmitter } from "node:events";
import fs from "node:fs";
import { appendFile, writeFile } from "node:fs/promises";

import { builtin, unsupported } from "#core";
import * as operations from "#internal/fs";

const DEFAULT_READ_BYTES = 16384;

type Data = Parameters<typeof writeFile>[1];

export class FileHandle extends EventEmitter {
  /** It is -1 once the handle is closed. */
  #descriptor: number;

  constructor(descriptor: number) {
    super();
    this.#descriptor = descriptor;
  }

  get fd(): number {
    return this.#descriptor;
  }

  #open(syscall: string): number {
    if (this.#descriptor < 0) {
      throw Object.assign(new Error("file closed"), { code: "EBADF", syscall });
    }
    return this.#descriptor;
  }

  #run<Result>(syscall: string, work: (descriptor: number) => Result): Promise<Result> {
    return operations.later(() => work(this.#open(syscall)));
  }

  // It is an own, bound property in Node too, and programs pass it on unbound.
  close = (): Promise<void> =>
    operations.later(() => {
      if (this.#descriptor >= 0) {
        operations.close(this.#descriptor);
        this.#descriptor = -1;
        this.emit("close");
      }
    });

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  read(target?: ArrayBufferView | { buffer?: ArrayBufferView }, ...rest: unknown[]): Promise<object> {
    const isView = ArrayBuffer.isView(target);
    const buffer = isView ? target : (target?.buffer ?? Buffer.alloc(DEFAULT_READ_BYTES));
    const range = isView ? rest : [target];
    return this.#run("read", (fd) => ({ __proto__: null, bytesRead: operations.read(fd, buffer, ...range), buffer }));
  }

  write(buffer: unknown, ...rest: unknown[]): Promise<object> {
    return this.#run("write", (fd) => ({
      __proto__: null,
      bytesWritten: operations.write(fd, buffer, ...rest),
      buffer,
    }));
  }

  readv(buffers: unknown, position?: unknown): Promise<object> {
    return this.#run("readv", (fd) => ({
      __proto__: null,
      bytesRead: operations.readv(fd, buffers, position),
      buffers,
    }));
  }

  writev(buffers: unknown, position?: unknown): Promise<object> {
    return this.#run("writev", (fd) => ({
      __proto__: null,
      bytesWritten: operations.writev(fd, buffers, position),
      buffers,
    }));
  }

  readFile(options?: unknown): Promise<string | Buffer> {
    return this.#run("readFile", (fd) => operations.readFile(fd, options));
  }

  async writeFile(data: Data, options?: object): Promise<void> {
    await writeFile({ fd: this.#open("writeFile") } as never, data, options);
  }

  async appendFile(data: string | Uint8Array, options?: object): Promise<void> {
    await appendFile({ fd: this.#open("writeFile") } as never, data, options);
  }

  stat(options?: operations.Options): Promise<fs.Stats> {
    return this.#run("fstat", (fd) => operations.fstat(fd, options));
  }

  truncate(length?: unknown): Promise<void> {
    return this.#run("ftruncate", (fd) => operations.ftruncate(fd, length));
  }

  chmod(mode: unknown): Promise<void> {
    return this.#run("fchmod", (fd) => operations.fchmod(fd, mode));
  }

  async chown(): Promise<never> {
    throw unsupported("`FileHandle.chown`");
  }

  utimes(atime: unknown, mtime: unknown): Promise<void> {
    return this.#run("futimes", (fd) => operations.futimes(fd, atime, mtime));
  }

  sync(): Promise<void> {
    return this.#run("fsync", operations.fsync);
  }

  datasync(): Promise<void> {
    return this.#run("fdatasync", operations.fdatasync);
  }

  createReadStream(options?: object): fs.ReadStream {
    return fs.createReadStream("", { ...options, fd: this as never });
  }

  createWriteStream(options?: object): fs.WriteStream {
    return fs.createWriteStream("", { ...options, fd: this as never });
  }

  readLines(options?: object): unknown {
    const readline = builtin("readline") as unknown as typeof import("node:readline");
    return readline.createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  readableWebStream(): ReadableStream {
    return new ReadableStream({
      pull: async (controller) => {
        const { bytesRead, buffer } = (await this.read()) as { bytesRead: number; buffer: Buffer };
        if (bytesRead === 0) {
          controller.close();
        } else {
          controller.enqueue(new Uint8Array(buffer.subarray(0, bytesRead)));
        }
      },
    });
  }
}
