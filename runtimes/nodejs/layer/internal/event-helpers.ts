// The functions of `events` that take an `EventEmitter` or an `EventTarget`.

import type { AsyncResource } from "node:async_hooks";
import EventEmitter from "node:events";

import { builtin, internal } from "#core";
import {
  AbortError,
  invalidType,
  validateFunction,
  validateNumber,
  validateObject,
  validateSignal,
  validateString,
  type AnyFunction,
} from "#internal/validate";

type Source = EventEmitter | EventTarget;

const targets = (): typeof import("#internal/event-target") => internal("event-target");
const isEmitter = (source: unknown): source is EventEmitter => typeof (source as EventEmitter)?.on === "function";

function targetState(source: unknown, name = "emitter"): import("#internal/event-target").TargetState {
  const state = targets().stateOf(source);
  if (!state) {
    throw invalidType(name, "an instance of EventEmitter or EventTarget", source);
  }
  return state;
}

/** Returns the function that removes the listener. */
function listen(source: Source, name: string, listener: AnyFunction): () => void {
  if (isEmitter(source)) {
    source.on(name, listener);
    return () => source.removeListener(name, listener);
  }
  if (typeof source?.addEventListener !== "function") {
    throw invalidType("emitter", "an instance of EventEmitter", source);
  }
  source.addEventListener(name, listener);
  return () => source.removeEventListener(name, listener);
}

/** Listens for an event, and for what ends the wait for it. Returns the function that removes all the listeners. */
function watch(
  source: Source,
  name: string,
  signal: AbortSignal | undefined,
  onEvent: AnyFunction,
  onError: AnyFunction,
): () => void {
  validateSignal(signal, "options.signal");
  if (signal?.aborted) {
    throw new AbortError(signal);
  }
  const removers = [listen(source, name, onEvent)];
  if (name !== "error" && isEmitter(source)) {
    removers.push(listen(source, "error", onError));
  }
  if (signal) {
    removers.push(listen(signal, "abort", () => onError(new AbortError(signal))));
  }
  return () => removers.forEach((remove) => remove());
}

export async function once(source: Source, name: string, options: { signal?: AbortSignal } = {}): Promise<unknown> {
  validateObject(options, "options");
  return new Promise((resolve, reject) => {
    const onEvent = (...args: unknown[]): void => {
      stop();
      resolve(args);
    };
    const stop = watch(source, name, options.signal, onEvent, (error) => {
      stop();
      reject(error);
    });
  });
}

interface OnOptions {
  signal?: AbortSignal;
  close?: string[];
  highWaterMark?: number;
  lowWaterMark?: number;
}

export function on(source: Source, name: string, options: OnOptions = {}): AsyncIterableIterator<unknown> {
  validateObject(options, "options");
  const { signal, close = [], highWaterMark = Infinity, lowWaterMark = 1 } = options;
  const flow = source as unknown as NodeJS.ReadableStream;
  const events: unknown[] = [];
  const readers: PromiseWithResolvers<IteratorResult<unknown>>[] = [];
  let failure: { error: unknown } | undefined;
  let isFinished = false;
  let isPaused = false;

  function finish(): Promise<IteratorResult<unknown>> {
    removers.splice(0).forEach((remove) => remove());
    isFinished = true;
    readers.splice(0).forEach((reader) => reader.resolve({ value: undefined, done: true }));
    return Promise.resolve({ value: undefined, done: true });
  }

  function fail(error: unknown): void {
    if (readers.length === 0) {
      failure = { error };
    }
    readers.shift()?.reject(error);
    finish();
  }

  function accept(...value: unknown[]): void {
    if (readers.length > 0) {
      readers.shift()?.resolve({ value, done: false });
    } else if (events.push(value) > highWaterMark && !isPaused) {
      isPaused = true;
      flow.pause();
    }
  }

  function next(): Promise<IteratorResult<unknown>> {
    if (events.length > 0) {
      const value = events.shift();
      if (isPaused && events.length < lowWaterMark) {
        isPaused = false;
        flow.resume();
      }
      return Promise.resolve({ value, done: false });
    }
    if (failure) {
      const { error } = failure;
      failure = undefined;
      return Promise.reject(error);
    }
    if (isFinished) {
      return finish();
    }
    const reader = Promise.withResolvers<IteratorResult<unknown>>();
    readers.push(reader);
    return reader.promise;
  }

  const removers = [watch(source, name, signal, accept, fail), ...close.map((event) => listen(source, event, finish))];
  const asyncIteratorPrototype = Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}.prototype));
  return Object.setPrototypeOf({ next, return: finish, throw: fail }, asyncIteratorPrototype);
}

export function addAbortListener(signal: AbortSignal, listener: AnyFunction): Disposable {
  validateSignal(signal ?? null, "signal");
  validateFunction(listener, "listener");
  if (signal.aborted) {
    queueMicrotask(() => listener());
  } else {
    signal.addEventListener("abort", listener, { once: true });
  }
  return { [Symbol.dispose]: () => signal.removeEventListener("abort", listener) };
}

export function getEventListeners(source: Source, name: string): unknown[] {
  if (isEmitter(source)) {
    return source.listeners(name);
  }
  return (targetState(source).listeners.get(name) ?? []).map(({ callback }) => callback);
}

export function listenerCount(source: Source, name: string): number {
  return isEmitter(source) ? source.listenerCount(name) : getEventListeners(source, name).length;
}

export function getMaxListeners(source: Source): number {
  return isEmitter(source)
    ? source.getMaxListeners()
    : (targetState(source).maxListeners ?? EventEmitter.defaultMaxListeners);
}

export function setMaxListeners(limit = EventEmitter.defaultMaxListeners, ...sources: Source[]): void {
  validateNumber(limit, "setMaxListeners", 0);
  if (sources.length === 0) {
    EventEmitter.defaultMaxListeners = limit;
  }
  for (const source of sources) {
    if (isEmitter(source)) {
      source.setMaxListeners(limit);
    } else {
      targetState(source, "eventTargets").maxListeners = limit;
    }
  }
}

export function asyncResourceClass(): unknown {
  return class EventEmitterAsyncResource extends EventEmitter {
    readonly #resource: AsyncResource;

    constructor(options?: string | { name?: string; captureRejections?: boolean }) {
      const settings = typeof options === "string" ? { name: options } : options;
      if (new.target === EventEmitterAsyncResource) {
        validateString(settings?.name, "options.name");
      }
      super(settings);
      const Resource = builtin("async_hooks").AsyncResource as typeof AsyncResource;
      this.#resource = Object.assign(new Resource(settings?.name || new.target.name), { eventEmitter: this });
    }

    override emit(name: string | symbol, ...args: unknown[]): boolean {
      return this.#resource.runInAsyncScope(super.emit, this, name, ...args);
    }

    emitDestroy(): void {
      this.#resource.emitDestroy();
    }

    get asyncId(): number {
      return this.#resource.asyncId();
    }

    get triggerAsyncId(): number {
      return this.#resource.triggerAsyncId();
    }

    get asyncResource(): AsyncResource {
      return this.#resource;
    }
  };
}
