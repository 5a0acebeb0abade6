// Conversions between Node's readable streams and the web's.

import Stream from "readable-stream/lib/stream.js";

import { invalidType } from "#internal/validate";

export function readableFromWeb(source: ReadableStream, options?: Stream.ReadableOptions): Stream.Readable {
  if (!(source instanceof ReadableStream)) {
    throw invalidType("readableStream", "an instance of ReadableStream", source);
  }
  const reader = source.getReader();
  return new Stream.Readable({
    ...options,
    read(): void {
      reader.read().then(
        ({ done, value }) => this.push(done ? null : value),
        (error) => this.destroy(error),
      );
    },
    destroy(error, callback): void {
      const finish = (): void => callback(error);
      reader.cancel(error).then(finish, finish);
    },
  });
}

export function readableToWeb(source: Stream.Readable, options?: { strategy?: QueuingStrategy }): ReadableStream {
  let isCancelled = false;
  const strategy = options?.strategy ?? { highWaterMark: source.readableHighWaterMark };
  return new ReadableStream(
    {
      start(controller): void {
        source.pause().on("data", (chunk) => {
          controller.enqueue(Buffer.isBuffer(chunk) && !source.readableObjectMode ? new Uint8Array(chunk) : chunk);
          if ((controller.desiredSize ?? 0) <= 0) {
            source.pause();
          }
        });
        Stream.finished(source, { writable: false }, (error) => {
          if (error) {
            controller.error(error);
          } else if (!isCancelled) {
            controller.close();
          }
        });
      },
      pull(): void {
        source.resume();
      },
      cancel(reason): void {
        isCancelled = true;
        source.destroy(reason);
      },
    },
    strategy,
  );
}
