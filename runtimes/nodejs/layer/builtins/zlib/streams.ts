// The stream classes, such as `Gzip`.

import type { Transform, TransformCallback } from "node:stream";
import type { ZlibOptions } from "node:zlib";

import { builtin, defer, unsupported } from "#core";

import { checkOption, Codec, type Format } from "./codec";
import { constants } from "./constants";

const { Z_BLOCK, Z_FINISH, Z_FULL_FLUSH, Z_NO_FLUSH } = constants;

export type StreamClass = new (options?: ZlibOptions) => Transform;

/** An empty chunk that stands for a flush, so that the flush keeps its place among the writes. */
const flushes = new WeakMap<Buffer, number>();

const STATE = Symbol("state");

interface State {
  codec: Codec;
  defaultFlush: number;
  finishFlush: number;
}

function defineMethods(Base: typeof Transform): typeof Transform {
  return class extends Base {
    declare [STATE]: State;

    get bytesWritten(): number {
      return this[STATE].codec.bytesRead;
    }

    override _transform(chunk: Buffer, _encoding: string, done: TransformCallback): void {
      const isLast = this.writableEnded && this.writableLength === chunk.length;
      const { defaultFlush, finishFlush } = this[STATE];
      run(this, this[STATE].codec, chunk, isLast ? finishFlush : (flushes.get(chunk) ?? defaultFlush), done);
    }

    override _flush(done: TransformCallback): void {
      run(this, this[STATE].codec, new Uint8Array(), this[STATE].finishFlush, done);
    }

    override _destroy(error: Error | null, done: (error: Error | null) => void): void {
      this[STATE].codec.close();
      done(error);
    }

    flush(kind?: number | (() => void), callback?: () => void): void {
      const done = typeof kind === "function" ? kind : callback;
      if (!this.writableEnded) {
        const marker = Buffer.alloc(0);
        flushes.set(marker, typeof kind === "number" ? kind : Z_FULL_FLUSH);
        this.write(marker, done);
      } else if (done && this.writableFinished) {
        process.nextTick(done);
      } else if (done) {
        this.once("end", done);
      }
    }

    reset(): void {
      this[STATE].codec.reset();
    }

    close(callback?: () => void): void {
      if (callback) {
        (builtin("stream") as unknown as typeof import("node:stream")).finished(this, callback);
      }
      this.destroy();
    }

    params(): never {
      throw unsupported("changing the level of a `zlib` stream with `params`");
    }

    /** `minizlib`, which `tar` uses, compresses synchronously through this. */
    _processChunk(chunk: Uint8Array, flush: number): Buffer {
      return Buffer.concat([...this[STATE].codec.process(chunk, flush)]);
    }
  };
}

function run(stream: Transform, codec: Codec, input: Uint8Array, flush: number, done: TransformCallback): void {
  defer(() => {
    try {
      const outputs = stream.destroyed ? [] : codec.process(input, flush);
      for (const output of outputs) {
        stream.push(output);
        if (stream.destroyed) {
          break;
        }
      }
    } catch (error) {
      // `push` may run a listener, whose exception must not become the stream's error.
      if (!(error as NodeJS.ErrnoException).code?.startsWith("Z_")) {
        throw error;
      }
      return done(error as Error);
    }
    if (codec.hasTrailingInput) {
      stream.push(null);
    }
    done();
  });
}

/** Like Node's, the class can be called without `new`, or applied to an object. */
export function streamClass(format: Format): StreamClass {
  const Base = builtin("stream").Transform as typeof Transform;
  const methods = defineMethods(Base);
  function construct(this: unknown, options: ZlibOptions = {}): Transform {
    const stream = this instanceof methods ? this : Object.create(methods.prototype);
    const state: State = {
      codec: new Codec(format, options),
      defaultFlush: checkOption(options, "flush", Z_NO_FLUSH, Z_BLOCK, Z_NO_FLUSH),
      finishFlush: checkOption(options, "finishFlush", Z_NO_FLUSH, Z_BLOCK, Z_FINISH),
    };
    Object.defineProperty(stream, STATE, { value: state });
    // Node's `_processChunk` closes this handle, so its callers replace the method.
    stream._handle = { close: () => undefined };
    Reflect.apply(Base, stream, [{ ...options, flush: undefined, encoding: null, objectMode: false }]);
    return stream;
  }
  construct.prototype = methods.prototype;
  Object.defineProperty(construct, "name", { value: format });
  return Object.setPrototypeOf(construct, Base);
}
