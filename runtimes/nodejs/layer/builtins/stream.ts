// `readable-stream` is the streams of Node.js 18. This file adds what has changed since.

import Stream from "readable-stream/lib/stream.js";

import { refusals } from "#internal/placeholders";
import { readableFromWeb, readableToWeb } from "./stream/web-adapters";

Stream.setDefaultHighWaterMark(false, 64 * 1024);

function duplexPair(options?: Stream.DuplexOptions): Stream.Duplex[] {
  /** For each side, the callback of the other side's write that waits for it to read. */
  const waiting: ((() => void) | undefined)[] = [];
  const sides = [0, 1].map(
    (side) =>
      new Stream.Duplex({
        ...options,
        read(): void {
          const callback = waiting[side];
          waiting[side] = undefined;
          callback?.();
        },
        write(chunk, _encoding, callback): void {
          if (chunk.length === 0) {
            process.nextTick(callback);
          } else {
            sides[1 - side]?.push(chunk);
            waiting[1 - side] = callback;
          }
        },
        final(callback): void {
          sides[1 - side]?.on("end", callback).push(null);
        },
      }),
  ) as Stream.Duplex[];
  return sides;
}

Object.assign(Stream.Readable, { fromWeb: readableFromWeb, toWeb: readableToWeb });
for (const name of ["Writable", "Duplex"] as const) {
  Object.assign(Stream[name], refusals(`stream.${name}`, "fromWeb toWeb"));
}

Stream.Writable.prototype[Symbol.asyncDispose] = async function (this: Stream.Writable): Promise<void> {
  const closed = Stream.promises.finished(this).catch(() => undefined);
  this.destroy();
  await closed;
};

// The package asks `_isUint8Array` whether a chunk is bytes. In Node.js 24, any `ArrayBufferView` counts as bytes.
export default Object.assign(Stream, {
  duplexPair,
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: ArrayBuffer.isView,
});
