// `EventEmitter`. It is a function and not a class, since older packages call it on their own objects, and it keeps
// its listeners in `_events` as Node's does, since streams and other packages look there.

import { builtin } from "#core";
import { nodeError, validateBoolean, validateFunction, validateNumber, type AnyFunction } from "#internal/validate";

type Name = string | symbol;
type Listener = AnyFunction & { listener?: AnyFunction };
type Listeners = Listener[] & { warned?: boolean };

export const CAPTURE = Symbol("kCapture");
export const ERROR_MONITOR = Symbol("events.errorMonitor");
export const ON_REJECTION = Symbol.for("nodejs.rejection");

/** Nothing reads this. Node.js has it, and `util.inspect` shows it. */
const SHAPE_MODE = Symbol("shapeMode");

export const defaults = { maxListeners: 10 };

export interface Emitter extends Methods {
  _events: Record<Name, Listener | Listeners | undefined> | undefined;
  _eventsCount: number;
  _maxListeners: number | undefined;
  [CAPTURE]: boolean;
  [SHAPE_MODE]: boolean;
  [ON_REJECTION]?: AnyFunction;
}

interface Methods {
  getMaxListeners(): number;
  emit(name: Name, ...args: unknown[]): boolean;
  on(name: Name, listener: AnyFunction): Emitter;
  prependListener(name: Name, listener: AnyFunction): Emitter;
  removeListener(name: Name, listener: AnyFunction): Emitter;
  removeAllListeners(name?: Name): Emitter;
}

type Options = { captureRejections?: boolean } | undefined;

export function EventEmitter(this: Emitter, options?: Options): void {
  EventEmitter.init.call(this, options);
}

EventEmitter.init = function init(this: Emitter, options?: Options): void {
  const isNew = this._events === undefined || this._events === Object.getPrototypeOf(this)._events;
  if (isNew) {
    this._events = Object.create(null);
    this._eventsCount = 0;
  }
  this._maxListeners ||= undefined;
  this[SHAPE_MODE] = !isNew;
  if (options?.captureRejections) {
    validateBoolean(options.captureRejections, "options.captureRejections");
  }
  this[CAPTURE] = options?.captureRejections || EventEmitter.prototype[CAPTURE];
};

/** A new array of an event's listeners. */
function listenersOf(emitter: Emitter, name: Name): Listener[] {
  const found = emitter._events?.[name];
  return typeof found === "function" ? [found] : (found?.slice() ?? []);
}

const unwrap = (listener: Listener): AnyFunction => listener.listener ?? listener;

function add(emitter: Emitter, name: Name, listener: Listener, isFirst: boolean): Emitter {
  validateFunction(listener, "listener");
  if (emitter._events?.newListener !== undefined) {
    emitter.emit("newListener", name, unwrap(listener));
  }
  if (emitter._events === undefined) {
    emitter._eventsCount = 0;
  }
  const events = (emitter._events ??= Object.create(null) as NonNullable<Emitter["_events"]>);
  const found = events[name];
  if (found === undefined) {
    events[name] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  const list: Listeners = typeof found === "function" ? (events[name] = [found]) : found;
  list.splice(isFirst ? 0 : list.length, 0, listener);
  const limit = emitter._maxListeners ?? defaults.maxListeners;
  if (limit > 0 && list.length > limit && !list.warned) {
    list.warned = true;
    warnOfLeak(emitter, name, list.length, limit);
  }
  return emitter;
}

function warnOfLeak(emitter: Emitter, type: Name, count: number, limit: number): void {
  const owner = builtin("util").inspect(emitter, { depth: -1 });
  const warning = new Error(
    `Possible EventEmitter memory leak detected. ${count} ${String(type)} listeners added to ${owner}. ` +
      `MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`,
  );
  builtin("process").emitWarning(Object.assign(warning, { name: "MaxListenersExceededWarning", emitter, type, count }));
}

function onlyOnce(emitter: Emitter, name: Name, listener: AnyFunction): Listener {
  validateFunction(listener, "listener");
  let hasFired = false;
  const wrapper = (...args: unknown[]): unknown => {
    if (hasFired) {
      return undefined;
    }
    hasFired = true;
    emitter.removeListener(name, wrapper);
    return listener.apply(emitter, args);
  };
  wrapper.listener = listener;
  return wrapper;
}

function unhandledError(value: unknown): Error {
  if (value instanceof Error) {
    return value;
  }
  const error = nodeError("ERR_UNHANDLED_ERROR", `Unhandled error. (${builtin("util").inspect(value)})`, Error);
  return Object.assign(error, { context: value });
}

function captureRejection(emitter: Emitter, result: unknown, name: Name, args: unknown[]): void {
  const report = (error: unknown): void => {
    if (typeof emitter[ON_REJECTION] === "function") {
      emitter[ON_REJECTION](error, name, ...args);
      return;
    }
    // A listener of `error` that rejects must not be called for its own rejection.
    emitter[CAPTURE] = false;
    try {
      emitter.emit("error", error);
    } finally {
      emitter[CAPTURE] = true;
    }
  };
  const { then } = result as Promise<unknown>;
  if (typeof then === "function") {
    then.call(result, undefined, (error) => builtin("process").nextTick(report, error));
  }
}

function addListener(this: Emitter, name: Name, listener: AnyFunction): Emitter {
  return add(this, name, listener, false);
}

function removeListener(this: Emitter, name: Name, listener: AnyFunction): Emitter {
  validateFunction(listener, "listener");
  const events = this._events;
  const found = events?.[name];
  if (events === undefined || found === undefined) {
    return this;
  }
  const list = typeof found === "function" ? [found] : found;
  const index = list.findLastIndex((each) => each === listener || each.listener === listener);
  if (index < 0) {
    return this;
  }
  list.splice(index, 1);
  if (list.length === 0) {
    delete events[name];
    this._eventsCount--;
  } else if (list.length === 1) {
    events[name] = list[0];
  }
  if (events.removeListener !== undefined) {
    this.emit("removeListener", name, unwrap(listener));
  }
  return this;
}

const methods: ThisType<Emitter> & Record<string, unknown> = {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,

  setMaxListeners(limit: number): Emitter {
    validateNumber(limit, "setMaxListeners", 0);
    this._maxListeners = limit;
    return this;
  },

  getMaxListeners(): number {
    return this._maxListeners ?? defaults.maxListeners;
  },

  emit(name: Name, ...args: unknown[]): boolean {
    if (name === "error" && this._events?.[ERROR_MONITOR] !== undefined) {
      this.emit(ERROR_MONITOR, ...args);
    }
    if (this._events?.[name] === undefined) {
      if (name === "error") {
        throw unhandledError(args[0]);
      }
      return false;
    }
    for (const listener of listenersOf(this, name)) {
      const result = listener.apply(this, args);
      if (result !== undefined && result !== null && this[CAPTURE]) {
        captureRejection(this, result, name, args);
      }
    }
    return true;
  },

  addListener,
  on: addListener,

  prependListener(name: Name, listener: AnyFunction): Emitter {
    return add(this, name, listener, true);
  },

  once(name: Name, listener: AnyFunction): Emitter {
    this.on(name, onlyOnce(this, name, listener));
    return this;
  },

  prependOnceListener(name: Name, listener: AnyFunction): Emitter {
    this.prependListener(name, onlyOnce(this, name, listener));
    return this;
  },

  removeListener,
  off: removeListener,

  removeAllListeners(...names: Name[]): Emitter {
    const events = this._events;
    if (events === undefined) {
      return this;
    }
    const [name] = names as [Name];
    if (names.length === 0) {
      if (events.removeListener !== undefined) {
        const others = Reflect.ownKeys(events).filter((key) => key !== "removeListener");
        [...others, "removeListener"].forEach((key) => this.removeAllListeners(key));
      }
      this._events = Object.create(null);
      this._eventsCount = 0;
    } else if (events.removeListener !== undefined) {
      for (const listener of listenersOf(this, name).reverse()) {
        this.removeListener(name, listener);
      }
    } else if (events[name] !== undefined) {
      delete events[name];
      this._eventsCount--;
    }
    return this;
  },

  listeners(name: Name): AnyFunction[] {
    return listenersOf(this, name).map(unwrap);
  },

  rawListeners(name: Name): Listener[] {
    return listenersOf(this, name);
  },

  listenerCount(name: Name, listener?: AnyFunction): number {
    const all = listenersOf(this, name);
    return listener ? all.filter((each) => each === listener || each.listener === listener).length : all.length;
  },

  eventNames(): Name[] {
    return this._eventsCount > 0 ? Reflect.ownKeys(this._events ?? {}) : [];
  },
};

Object.assign(EventEmitter.prototype, methods);
Object.defineProperty(EventEmitter.prototype, CAPTURE, { value: false, writable: true });
