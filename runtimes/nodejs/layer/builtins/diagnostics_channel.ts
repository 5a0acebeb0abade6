// Channels between a program's own parts. Unlike Node's, the built-ins publish nothing.

import type { AsyncLocalStorage } from "node:async_hooks";

import { memoize, nextTick, unsupported } from "#core";
import { invalidType, validateFunction, type AnyFunction } from "#internal/validate";

type Name = string | symbol;
type Trace = { result?: unknown; error?: unknown };

const STAGES = ["start", "end", "asyncStart", "asyncEnd", "error"] as const;
type Stage = (typeof STAGES)[number];

/** The channels of Node's own modules. Nothing is published on them, so subscribing throws. */
const BUILT_IN_CHANNEL = /^(tracing:)?(console|module|child_process|process)(\.|$)/;

class Channel {
  #subscribers: AnyFunction[] = [];
  readonly #stores = new Map<AsyncLocalStorage<unknown>, AnyFunction | undefined>();

  constructor(readonly name: Name) {}

  get hasSubscribers(): boolean {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  subscribe(subscriber: unknown): void {
    validateFunction(subscriber, "subscription");
    if (BUILT_IN_CHANNEL.test(String(this.name))) {
      throw unsupported(`The diagnostics channel \`${String(this.name)}\``);
    }
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  unsubscribe(subscriber: unknown): boolean {
    const index = this.#subscribers.indexOf(subscriber as AnyFunction);
    if (index >= 0) {
      this.#subscribers = this.#subscribers.toSpliced(index, 1);
    }
    return index >= 0;
  }

  bindStore(store: AsyncLocalStorage<unknown>, transform?: AnyFunction): void {
    this.#stores.set(store, transform);
  }

  unbindStore(store: AsyncLocalStorage<unknown>): boolean {
    return this.#stores.delete(store);
  }

  publish(message: unknown): void {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        nextTick(() => {
          throw error;
        });
      }
    }
  }

  runStores(message: unknown, code: AnyFunction, receiver?: unknown, ...args: unknown[]): unknown {
    let run = (): unknown => {
      this.publish(message);
      return code.apply(receiver, args);
    };
    for (const [store, transform] of this.#stores) {
      const inner = run;
      run = () => store.run(transform ? transform(message) : message, inner);
    }
    return run();
  }
}

const channelNamed = memoize((name: Name) => new Channel(name));

function channel(name: Name): Channel {
  if (typeof name !== "string" && typeof name !== "symbol") {
    throw invalidType("channel", "one of type string or symbol", name);
  }
  return channelNamed(name);
}

class TracingChannel {
  declare readonly start: Channel;
  declare readonly end: Channel;
  declare readonly asyncStart: Channel;
  declare readonly asyncEnd: Channel;
  declare readonly error: Channel;

  constructor(source: string | Record<Stage, Channel>) {
    for (const stage of STAGES) {
      Object.defineProperty(this, stage, {
        value: typeof source === "string" ? channel(`tracing:${source}:${stage}`) : source[stage],
      });
    }
  }

  get hasSubscribers(): boolean {
    return STAGES.some((stage) => this[stage].hasSubscribers);
  }

  subscribe(handlers: Record<Stage, unknown>): void {
    for (const stage of STAGES) {
      if (handlers[stage]) {
        this[stage].subscribe(handlers[stage]);
      }
    }
  }

  unsubscribe(handlers: Record<Stage, unknown>): boolean {
    const results = STAGES.filter((stage) => handlers[stage]).map((stage) => this[stage].unsubscribe(handlers[stage]));
    return !results.includes(false);
  }

  traceSync(code: AnyFunction, trace: Trace = {}, receiver?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) {
      return code.apply(receiver, args);
    }
    return this.#run(trace, () => (trace.result = code.apply(receiver, args)));
  }

  tracePromise(code: AnyFunction, trace: Trace = {}, receiver?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) {
      return code.apply(receiver, args);
    }
    const finish = (): void => [this.asyncStart, this.asyncEnd].forEach((stage) => stage.publish(trace));
    const onResult = (result: unknown): unknown => {
      trace.result = result;
      finish();
      return result;
    };
    const onError = (error: unknown): never => {
      this.#fail(trace, error);
      finish();
      throw error;
    };
    return this.#run(trace, () => Promise.resolve(code.apply(receiver, args)).then(onResult, onError));
  }

  traceCallback(code: AnyFunction, position = -1, trace: Trace = {}, receiver?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) {
      return code.apply(receiver, args);
    }
    const callback = args.at(position);
    validateFunction(callback, "callback");
    const traced = (...results: unknown[]): unknown => {
      if (results[0]) {
        this.#fail(trace, results[0]);
      } else {
        trace.result = results[1];
      }
      return this.asyncStart.runStores(trace, () => {
        try {
          return callback(...results);
        } finally {
          this.asyncEnd.publish(trace);
        }
      });
    };
    return this.#run(trace, () => code.apply(receiver, args.with(position, traced)));
  }

  #fail(trace: Trace, error: unknown): void {
    trace.error = error;
    this.error.publish(trace);
  }

  #run(trace: Trace, code: () => unknown): unknown {
    return this.start.runStores(trace, () => {
      try {
        return code();
      } catch (error) {
        this.#fail(trace, error);
        throw error;
      } finally {
        this.end.publish(trace);
      }
    });
  }
}

export default {
  channel,
  hasSubscribers: (name: Name): boolean => channelNamed(name).hasSubscribers,
  subscribe: (name: Name, subscriber: unknown): void => channel(name).subscribe(subscriber),
  tracingChannel: (source: string | Record<Stage, Channel>): object => new TracingChannel(source),
  unsubscribe: (name: Name, subscriber: unknown): boolean => channel(name).unsubscribe(subscriber),
  Channel,
};
