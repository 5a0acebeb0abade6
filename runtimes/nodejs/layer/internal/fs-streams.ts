// `fs.ReadStream` and `fs.WriteStream`.

import { Readable, Writable } from "node:stream";

import { builtin, defer, unsupported } from "#core";
import { checkInteger } from "#internal/argument-checks";
import * as operations from "#internal/fs";
import { outOfRange } from "#internal/validate";

interface Handle {
  fd: number;
  close(): Promise<void>;
}

interface StreamOptions extends operations.Options {
  fd?: number | Handle | null;
  flags?: string | number;
  start?: number;
  end?: number;
  autoClose?: boolean;
  fs?: unknown;
}

type Done = (error?: Error | null) => void;

const READ_CHUNK_BYTES = 64 << 10;

/**
 * The host lets a program have 256 files open. A read stream beyond this many opens its file for each chunk, so that a
 * program can start one for every file of a folder.
 */
const MAX_HELD_FILES = 128;

/** The descriptor of a stream that holds no open file. Every function refuses it. */
const NOT_HELD = -1;

let heldFiles = 0;

/** The file of one stream. It is opened at once, so that a denial has the line that made the stream. */
class StreamFile {
  descriptor = NOT_HELD;
  readonly error: Error | undefined;
  readonly wasGiven: boolean;
  readonly #handle: Handle | undefined;
  readonly #realPath: string | Buffer | undefined;

  constructor(path: unknown, { fd, flags, mode, fs }: StreamOptions) {
    if (fs !== undefined && fs !== builtin("fs")) {
      throw unsupported("the option `fs` of a file stream");
    }
    this.wasGiven = fd !== undefined && fd !== null;
    if (this.wasGiven) {
      this.#handle = typeof fd === "object" ? (fd as Handle) : undefined;
      this.descriptor = this.#handle?.fd ?? checkInteger("fd", fd);
      return;
    }
    operations.checkPath(path);
    try {
      const descriptor = operations.open(path, flags, mode);
      if (flags === "r" && heldFiles >= MAX_HELD_FILES) {
        operations.close(descriptor);
        this.#realPath = operations.nativeRealpath(path);
      } else {
        this.descriptor = descriptor;
        heldFiles++;
      }
    } catch (error) {
      this.error = error as Error;
    }
  }

  read(target: Buffer, position: number | undefined, bytesRead: number): number {
    if (this.#realPath === undefined) {
      return operations.read(this.descriptor, target, { position });
    }
    const descriptor = operations.open(this.#realPath);
    try {
      return operations.read(descriptor, target, { position: position ?? bytesRead });
    } finally {
      operations.close(descriptor);
    }
  }

  async close(): Promise<void> {
    const { descriptor } = this;
    this.descriptor = NOT_HELD;
    if (this.#handle) {
      await this.#handle.close();
    } else if (descriptor !== NOT_HELD) {
      heldFiles -= this.wasGiven ? 0 : 1;
      await operations.later(() => operations.close(descriptor));
    }
  }
}

const FILE = Symbol("file");

interface FileStream extends NodeJS.EventEmitter {
  [FILE]: StreamFile;
  fd: number | null;
  path?: unknown;
  start: number | undefined;
  pos: number | undefined;
  closed: boolean;
}

function attach(stream: FileStream, path: unknown, options: StreamOptions): void {
  stream.start = options.start === undefined ? undefined : checkInteger("start", options.start);
  stream.pos = stream.start;
  const file = new StreamFile(path, options);
  Object.defineProperty(stream, FILE, { value: file });
  stream.fd = file.wasGiven ? file.descriptor : null;
  if (!file.wasGiven) {
    const shown = path instanceof Uint8Array ? path : operations.checkPath(path);
    Object.assign(stream, { path: shown, flags: options.flags, mode: options.mode ?? 0o666 });
  }
}

function construct(stream: FileStream, done: Done): void {
  const file = stream[FILE];
  defer(() => {
    if (file.error || file.wasGiven) {
      return done(file.error);
    }
    stream.fd = file.descriptor;
    done();
    stream.emit("open", stream.fd);
    stream.emit("ready");
  });
}

function destroy(stream: FileStream, error: Error | null, done: Done): void {
  stream.fd = null;
  stream[FILE].close().then(
    () => done(error),
    (closeError) => done(error ?? closeError),
  );
}

function whenClosed(stream: FileStream, callback: Done | undefined): void {
  if (callback && stream.closed) {
    process.nextTick(callback);
  } else if (callback) {
    stream.once("close", callback);
  }
}

class FileReader extends Readable implements FileStream {
  declare [FILE]: StreamFile;
  declare fd: number | null;
  declare start: number | undefined;
  declare pos: number | undefined;
  declare end: number;
  declare bytesRead: number;

  get pending(): boolean {
    return this.fd === null;
  }

  override _construct(done: Done): void {
    construct(this, done);
  }

  override _read(size: number): void {
    const target = Buffer.allocUnsafeSlow(Math.max(0, Math.min(size, this.end - (this.pos ?? this.bytesRead) + 1)));
    try {
      const count = this[FILE].read(target, this.pos, this.bytesRead);
      this.pos = this.pos === undefined ? undefined : this.pos + count;
      defer(() => {
        this.bytesRead += count;
        this.push(count === 0 ? null : count === target.length ? target : Buffer.from(target.subarray(0, count)));
      });
    } catch (error) {
      defer(() => this.destroy(error as Error));
    }
  }

  override _destroy(error: Error | null, done: Done): void {
    destroy(this, error, done);
  }

  close(callback?: Done): void {
    whenClosed(this, callback);
    this.destroy();
  }
}

class FileWriter extends Writable implements FileStream {
  declare [FILE]: StreamFile;
  declare fd: number | null;
  declare start: number | undefined;
  declare pos: number | undefined;
  declare bytesWritten: number;
  declare autoClose: boolean;

  get pending(): boolean {
    return this.fd === null;
  }

  override _construct(done: Done): void {
    construct(this, done);
  }

  override _write(chunk: Buffer, _encoding: string, done: Done): void {
    operations.withCallback(operations.write)(this.fd, chunk, { position: this.pos }, (error: Error | null) => {
      this.bytesWritten += error ? 0 : chunk.length;
      done(error);
    });
    this.pos = this.pos === undefined ? undefined : this.pos + chunk.length;
  }

  override _writev(chunks: { chunk: Buffer }[], done: Done): void {
    this._write(Buffer.concat(chunks.map(({ chunk }) => chunk)), "buffer", done);
  }

  override _destroy(error: Error | null, done: Done): void {
    destroy(this, error, done);
  }

  close(callback?: Done): void {
    whenClosed(this, callback);
    if (!this.autoClose) {
      this.on("finish", () => this.destroy());
    }
    this.end();
  }

  destroySoon(): void {
    this.end();
  }
}

function startReader(stream: FileReader, path: unknown, options: StreamOptions): void {
  stream.end = options.end === undefined || options.end === Infinity ? Infinity : checkInteger("end", options.end);
  if (options.start !== undefined && options.start > stream.end) {
    throw outOfRange("start", `<= "end" (here: ${stream.end})`, options.start);
  }
  attach(stream, path, { ...options, flags: options.flags ?? "r" });
  stream.bytesRead = 0;
  const { highWaterMark = READ_CHUNK_BYTES } = options as { highWaterMark?: number };
  Reflect.apply(Readable, stream, [{ ...options, highWaterMark, autoDestroy: options.autoClose ?? true }]);
}

function startWriter(stream: FileWriter, path: unknown, options: StreamOptions): void {
  attach(stream, path, { ...options, flags: options.flags ?? "w" });
  stream.bytesWritten = 0;
  stream.autoClose = options.autoClose ?? true;
  Reflect.apply(Writable, stream, [{ ...options, decodeStrings: true, autoDestroy: stream.autoClose }]);
  if (options.encoding) {
    stream.setDefaultEncoding(options.encoding as BufferEncoding);
  }
}

type Constructor<Stream> = new (path: unknown, options?: unknown) => Stream;

/** A constructor that can also be applied to an object, as `graceful-fs` applies these. */
function constructorFor<Stream extends object>(
  name: string,
  methods: new () => Stream,
  start: (stream: Stream, path: unknown, options: StreamOptions) => void,
): Constructor<Stream> {
  function construct(this: unknown, path: unknown, options?: unknown): Stream {
    const stream = this instanceof methods ? this : Object.create(methods.prototype);
    start(stream, path, operations.checkOptions<StreamOptions>(options));
    return stream;
  }
  construct.prototype = methods.prototype;
  Object.defineProperty(construct, "name", { value: name });
  return Object.setPrototypeOf(construct, Object.getPrototypeOf(methods));
}

export const ReadStream = constructorFor("ReadStream", FileReader, startReader);
export const WriteStream = constructorFor("WriteStream", FileWriter, startWriter);
