import timers from "node:timers";

import { AbortError } from "#internal/validate";

interface Options {
  signal?: AbortSignal;
  ref?: boolean;
}

type Start = (done: () => void) => Disposable & { unref(): unknown };

function wait<Value>(start: Start, value: Value, { signal, ref = true }: Options = {}): Promise<Value> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) {
      throw new AbortError(signal);
    }
    const abort = (): void => {
      timer[Symbol.dispose]();
      reject(new AbortError(signal));
    };
    const timer = start(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    });
    if (!ref) {
      timer.unref();
    }
    signal?.addEventListener("abort", abort, { once: true });
  });
}

function setTimeout<Value>(delay?: number, value?: Value, options?: Options): Promise<Value | undefined> {
  return wait((done) => timers.setTimeout(done, delay), value, options);
}

function setImmediate<Value>(value?: Value, options?: Options): Promise<Value | undefined> {
  return wait((done) => timers.setImmediate(done), value, options);
}

async function* setInterval<Value>(
  delay?: number,
  value?: Value,
  options?: Options,
): AsyncGenerator<Value | undefined> {
  for (;;) {
    yield await setTimeout(delay, value, options);
  }
}

const scheduler = {
  wait: (delay: number, options?: Options): Promise<undefined> => setTimeout(delay, undefined, options),
  yield: (): Promise<undefined> => setImmediate(),
};

export default { setTimeout, setImmediate, setInterval, scheduler };
