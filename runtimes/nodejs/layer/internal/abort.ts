// `AbortController` and `AbortSignal`.

import { builtin } from "#core";
import { dispatchOf, Event, EventTarget } from "#internal/event-target";
import { illegalConstructor, invalidType, validateInteger, validateSignal } from "#internal/validate";
import { exposeInterface } from "./web/interface";

/** Only this file can construct a signal. */
const KEY = Symbol();

const defaultReason = (): unknown => new DOMException("This operation was aborted", "AbortError");

let abort: (signal: AbortSignal, reason: unknown) => void;

export class AbortSignal extends EventTarget {
  #outcome: { reason: unknown } | undefined;
  #handler: ((event: Event) => unknown) | null | undefined;
  /** The signals that `AbortSignal.any` has made of this one. */
  readonly #dependents: AbortSignal[] = [];
  #sources: AbortSignal[] = [this];

  static {
    abort = (signal, reason) => {
      const signals = [signal, ...signal.#dependents.splice(0)].filter((each) => !each.#outcome);
      for (const each of signals) {
        each.#outcome = { reason };
      }
      for (const each of signals) {
        const event = new Event("abort");
        dispatchOf(event).isTrusted = true;
        each.dispatchEvent(event);
      }
    };
  }

  constructor(key?: symbol) {
    if (key !== KEY) {
      throw illegalConstructor();
    }
    super();
  }

  static abort(reason = defaultReason()): AbortSignal {
    const signal = new AbortSignal(KEY);
    abort(signal, reason);
    return signal;
  }

  static timeout(delay: number): AbortSignal {
    validateInteger(delay, "delay", 0, 2 ** 32 - 1);
    const signal = new AbortSignal(KEY);
    const onTime = (): void =>
      abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    (builtin("timers").setTimeout as typeof setTimeout)(onTime, delay).unref();
    return signal;
  }

  static any(given: Iterable<AbortSignal>): AbortSignal {
    if (typeof given?.[Symbol.iterator] !== "function") {
      throw invalidType("signals", "an instance of Array", given);
    }
    const signals = [...given];
    signals.forEach((signal, index) => validateSignal(signal ?? null, `signals[${index}]`));
    const aborted = signals.find((signal) => signal.aborted);
    if (aborted) {
      return AbortSignal.abort(aborted.reason);
    }
    const dependent = new AbortSignal(KEY);
    dependent.#sources = [...new Set(signals.flatMap((signal) => signal.#sources))];
    dependent.#sources.forEach((source) => source.#dependents.push(dependent));
    return dependent;
  }

  get aborted(): boolean {
    return this.#outcome !== undefined;
  }

  get reason(): unknown {
    return this.#outcome?.reason;
  }

  throwIfAborted(): void {
    if (this.#outcome) {
      throw this.#outcome.reason;
    }
  }

  get onabort(): unknown {
    return this.#handler ?? null;
  }

  set onabort(handler: (event: Event) => unknown) {
    if (this.#handler === undefined) {
      this.addEventListener("abort", (event) => this.#handler?.call(this, event));
    }
    this.#handler = typeof handler === "function" ? handler : null;
  }
}

export class AbortController {
  readonly #signal = new AbortSignal(KEY);

  get signal(): AbortSignal {
    return this.#signal;
  }

  abort(reason = defaultReason()): void {
    abort(this.#signal, reason);
  }
}

exposeInterface(AbortSignal, "AbortSignal", ["aborted"]);
exposeInterface(AbortController, "AbortController", ["signal"]);
