import { builtin, defer, startTimer, type Timer } from "#core";
import { validateFunction } from "#internal/validate";

type Callback = (...args: unknown[]) => void;

/** Node.js treats a delay above this, or below 1, as one millisecond. */
const MAX_DELAY = 2 ** 31 - 1;

/** The timers whose number has been asked for, since that number can cancel them. */
const numbered = new Map<number, Timeout>();
let nextNumber = 1;

class Timeout {
  readonly #callback: Callback;
  readonly #args: unknown[];
  readonly #delay: number;
  readonly #repeats: boolean;
  readonly #number = nextNumber++;
  #timer: Timer | undefined;
  #holdsProgram = true;
  #isClosed = false;

  constructor(callback: unknown, delay: unknown, args: unknown[], repeats: boolean) {
    validateFunction(callback, "callback");
    const milliseconds = Number(delay);
    this.#callback = callback;
    this.#args = args;
    this.#delay = milliseconds >= 1 && milliseconds <= MAX_DELAY ? Math.trunc(milliseconds) : 1;
    this.#repeats = repeats;
    this.refresh();
  }

  refresh(): this {
    this.#timer?.cancel();
    if (!this.#isClosed) {
      this.#timer = startTimer(this.#delay, this.#callback, () => this.#fire());
      this.#timer.setHoldsProgram(this.#holdsProgram);
    }
    return this;
  }

  #fire(): void {
    try {
      this.#callback(...this.#args);
    } finally {
      if (this.#repeats) {
        this.refresh();
      }
    }
  }

  ref(): this {
    return this.#setHoldsProgram(true);
  }

  unref(): this {
    return this.#setHoldsProgram(false);
  }

  #setHoldsProgram(holdsProgram: boolean): this {
    this.#holdsProgram = holdsProgram;
    this.#timer?.setHoldsProgram(holdsProgram);
    return this;
  }

  hasRef(): boolean {
    return this.#holdsProgram;
  }

  close(): this {
    this.#isClosed = true;
    this.#timer?.cancel();
    numbered.delete(this.#number);
    return this;
  }

  [Symbol.toPrimitive](): number {
    numbered.set(this.#number, this);
    return this.#number;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

class Immediate {
  readonly #cancel: () => void;
  #hasRef = true;

  constructor(callback: Callback, args: unknown[]) {
    this.#cancel = defer(() => callback.apply(this, args));
  }

  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  [Symbol.dispose](): void {
    this.#cancel();
  }
}

function setTimeout(callback: Callback, delay?: number, ...args: unknown[]): Timeout {
  return new Timeout(callback, delay, args, false);
}

function setInterval(callback: Callback, delay?: number, ...args: unknown[]): Timeout {
  return new Timeout(callback, delay, args, true);
}

function setImmediate(callback: Callback, ...args: unknown[]): Immediate {
  validateFunction(callback, "callback");
  return new Immediate(callback, args);
}

function clearTimeout(timer: unknown): void {
  const timeout = timer instanceof Timeout ? timer : numbered.get(Number(timer));
  timeout?.close();
}

function clearInterval(timer: unknown): void {
  clearTimeout(timer);
}

function clearImmediate(immediate: unknown): void {
  if (immediate instanceof Immediate) {
    immediate[Symbol.dispose]();
  }
}

for (const start of [setTimeout, setImmediate]) {
  Object.defineProperty(start, Symbol.for("nodejs.util.promisify.custom"), {
    enumerable: true,
    get: () => builtin("timers/promises")[start.name],
  });
}

export default {
  setTimeout,
  clearTimeout,
  setImmediate,
  clearImmediate,
  setInterval,
  clearInterval,
  get promises(): unknown {
    return builtin("timers/promises");
  },
};
