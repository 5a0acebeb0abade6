// `Event` and `EventTarget`. As in Node.js, targets form no tree, so an event has only one phase.

import { clock, nextTick } from "#core";
import { invalidType, missingArguments, nodeError } from "#internal/validate";
import { exposeInterface } from "./web/interface";

type Callback = ((event: Event) => unknown) | { handleEvent?(event: Event): unknown };

interface Listener {
  callback: Callback;
  capture: boolean;
  once: boolean;
}

interface ListenerOptions {
  capture?: boolean;
  once?: boolean;
  signal?: EventTarget & { aborted: boolean };
}

export interface TargetState {
  /** A list is replaced and never changed, so that a dispatch can go on with the one that it has. */
  listeners: Map<string, Listener[]>;
  maxListeners?: number;
}

interface EventOptions {
  bubbles?: boolean;
  cancelable?: boolean;
  composed?: boolean;
}

interface Dispatch {
  target: EventTarget | null;
  isActive: boolean;
  isStopped: boolean;
  isTrusted: boolean;
}

const states = new WeakMap<object, TargetState>();

export const stateOf = (target: unknown): TargetState | undefined => states.get(target as object);

export let dispatchOf: (event: Event) => Dispatch;

export class Event {
  readonly #type: string;
  readonly #options: EventOptions;
  readonly #time = clock.now();
  readonly #dispatch: Dispatch = { target: null, isActive: false, isStopped: false, isTrusted: false };
  #isPrevented = false;
  #isBubbleCancelled = false;

  static {
    dispatchOf = (event) => event.#dispatch;
  }

  constructor(...args: [type: string, options?: EventOptions]) {
    if (!(0 in args)) {
      throw missingArguments("type");
    }
    this.#type = `${args[0]}`;
    this.#options = { ...args[1] };
  }

  stopImmediatePropagation(): void {
    this.#dispatch.isStopped = true;
    this.#isBubbleCancelled = true;
  }

  preventDefault(): void {
    this.#isPrevented = this.cancelable;
  }

  get target(): EventTarget | null {
    return this.#dispatch.target;
  }

  get currentTarget(): EventTarget | null {
    return this.#dispatch.isActive ? this.target : null;
  }

  get srcElement(): EventTarget | null {
    return this.target;
  }

  get type(): string {
    return this.#type;
  }

  get cancelable(): boolean {
    return Boolean(this.#options.cancelable);
  }

  get defaultPrevented(): boolean {
    return this.#isPrevented;
  }

  get timeStamp(): number {
    return this.#time;
  }

  composedPath(): unknown[] {
    return this.#dispatch.isActive ? [this.target] : [];
  }

  get returnValue(): boolean {
    return !this.#isPrevented;
  }

  get bubbles(): boolean {
    return Boolean(this.#options.bubbles);
  }

  get composed(): boolean {
    return Boolean(this.#options.composed);
  }

  get eventPhase(): number {
    return this.#dispatch.isActive ? 2 : 0;
  }

  get cancelBubble(): boolean {
    return this.#isBubbleCancelled;
  }

  set cancelBubble(value: boolean) {
    this.#isBubbleCancelled ||= Boolean(value);
  }

  stopPropagation(): void {
    this.#isBubbleCancelled = true;
  }

  get isTrusted(): boolean {
    return this.#dispatch.isTrusted;
  }
}

export class CustomEvent extends Event {
  readonly #detail: unknown;

  constructor(...args: [type: string, options?: EventOptions & { detail?: unknown }]) {
    super(...args);
    this.#detail = args[1]?.detail ?? null;
  }

  get detail(): unknown {
    return this.#detail;
  }
}

function listenersOf(target: EventTarget): TargetState["listeners"] {
  const state = states.get(target);
  if (!state) {
    throw nodeError("ERR_INVALID_THIS", 'Value of "this" must be of type EventTarget');
  }
  return state.listeners;
}

function rethrowLater(error: unknown): void {
  nextTick(() => {
    throw error;
  });
}

function notify(target: EventTarget, callback: Callback, event: Event): void {
  try {
    const result = typeof callback === "function" ? callback.call(target, event) : callback.handleEvent?.(event);
    (result as Promise<unknown> | undefined)?.then?.(undefined, rethrowLater);
  } catch (error) {
    rethrowLater(error);
  }
}

export class EventTarget {
  constructor() {
    states.set(this, { listeners: new Map() });
  }

  addEventListener(type: string, callback: Callback | null, given?: ListenerOptions | boolean): void {
    const options = typeof given === "boolean" ? { capture: given } : (given ?? {});
    if (callback === null || callback === undefined || options.signal?.aborted) {
      return;
    }
    if (Object(callback) !== callback) {
      throw invalidType("listener", "an instance of EventListener", callback);
    }
    const capture = Boolean(options.capture);
    const list = listenersOf(this).get(`${type}`) ?? [];
    if (!list.some((listener) => listener.callback === callback && listener.capture === capture)) {
      listenersOf(this).set(`${type}`, [...list, { callback, capture, once: Boolean(options.once) }]);
      options.signal?.addEventListener("abort", () => this.removeEventListener(type, callback, { capture }));
    }
  }

  removeEventListener(type: string, callback: Callback | null, options?: ListenerOptions): void {
    const capture = options?.capture === true;
    const list = listenersOf(this).get(`${type}`) ?? [];
    const others = list.filter((listener) => listener.callback !== callback || listener.capture !== capture);
    listenersOf(this).set(`${type}`, others);
  }

  dispatchEvent(event: Event): boolean {
    if (!(event instanceof Event)) {
      throw invalidType("event", "an instance of Event", event);
    }
    const dispatch = dispatchOf(event);
    if (dispatch.isActive) {
      throw nodeError("ERR_EVENT_RECURSION", `The event "${event.type}" is already being dispatched`, Error);
    }
    const listeners = listenersOf(this);
    dispatch.target = this;
    dispatch.isActive = true;
    for (const listener of listeners.get(event.type) ?? []) {
      if (!dispatch.isStopped && listeners.get(event.type)?.includes(listener)) {
        if (listener.once) {
          this.removeEventListener(event.type, listener.callback, listener);
        }
        notify(this, listener.callback, event);
      }
    }
    dispatch.isActive = false;
    return !event.defaultPrevented;
  }
}

["NONE", "CAPTURING_PHASE", "AT_TARGET", "BUBBLING_PHASE"].forEach((phase, value) =>
  Object.defineProperty(Event, phase, { value, enumerable: true }),
);
exposeInterface(Event, "Event", ["type", "defaultPrevented", "cancelable", "timeStamp"]);
exposeInterface(CustomEvent, "CustomEvent");
exposeInterface(EventTarget, "EventTarget", []);
