// Emitters, event targets, signals and diagnostics channels.

const channels = require("diagnostics_channel");
const EventEmitter = require("events");
const { below, pick, sample, show, showEach } = require("./fixtures/probe");

const METHODS = [
  "on",
  "once",
  "prependListener",
  "prependOnceListener",
  "off",
  "emit",
  "emit",
  "removeAllListeners",
  "listenerCount",
];
const step = () => [pick(METHODS), pick(["a", "a", "b", "newListener", "removeListener"]), below(3)];

sample(
  "emitter",
  200,
  () => Array.from({ length: 9 }, step),
  (...steps) => {
    const emitter = new EventEmitter();
    const log = [];
    const listeners = [0, 1, 2].map((id) => (name) => log.push(`${id}:${typeof name === "string" ? name : ""}`));
    for (const [method, name, id] of steps) {
      const result = emitter[method](name, listeners[id]);
      log.push(result === emitter ? "self" : result);
    }
    return [log.join(), emitter.eventNames(), emitter.listeners("a").map((listener) => listeners.indexOf(listener))];
  },
);

show(
  () => new EventEmitter().emit("error", { a: 1 }),
  () => new EventEmitter().on("a", 1),
  () => new EventEmitter().setMaxListeners(-1),
  () => Object.keys(EventEmitter.prototype),
  () => {
    function Older() {
      EventEmitter.call(this);
    }
    require("util").inherits(Older, EventEmitter);
    return new Older().on("a", () => {}).emit("a");
  },
  () => {
    const target = new EventTarget();
    const log = [];
    const controller = new AbortController();
    target.addEventListener("a", (event) => log.push(event.detail, event.eventPhase), { once: true });
    target.addEventListener("a", { handleEvent: (event) => event.preventDefault() }, { signal: controller.signal });
    log.push(target.dispatchEvent(new CustomEvent("a", { detail: 1, cancelable: true })));
    controller.abort();
    log.push(target.dispatchEvent(new Event("a", { cancelable: true })), EventEmitter.getEventListeners(target, "a"));
    return log;
  },
  () => {
    const controller = new AbortController();
    const any = AbortSignal.any([controller.signal]);
    const log = [];
    any.onabort = (event) => log.push(event.type, event.isTrusted);
    controller.signal.onabort = () => log.push(any.aborted);
    controller.abort("why");
    return [log, any.reason];
  },
  () => AbortSignal.abort().throwIfAborted(),
  () => new AbortSignal(),
  () => {
    const log = [];
    const tracing = channels.tracingChannel("work");
    tracing.subscribe({ start: (trace, name) => log.push(name), end: (trace) => log.push(trace) });
    return [
      tracing.traceSync(() => 1),
      log,
      channels.hasSubscribers("tracing:work:start"),
      channels.hasSubscribers("other"),
    ];
  },
);

function soon(emitter, ...events) {
  setImmediate(() => events.forEach((event) => emitter.emit(...event)));
  return emitter;
}

showEach({
  once: () => EventEmitter.once(soon(new EventEmitter(), ["a", 1, 2]), "a"),
  onceError: () => EventEmitter.once(soon(new EventEmitter(), ["error", new RangeError()]), "a"),
  onceAborted: () => EventEmitter.once(new EventEmitter(), "a", { signal: AbortSignal.abort() }),
  on: () =>
    Array.fromAsync(EventEmitter.on(soon(new EventEmitter(), ["a", 1], ["a", 2], ["end"]), "a", { close: ["end"] })),
  timeout: async () => {
    const signal = AbortSignal.timeout(1);
    await new Promise((resolve) => setTimeout(resolve, 20));
    signal.throwIfAborted();
  },
  captureRejections: () => {
    const emitter = new EventEmitter({ captureRejections: true }).on("a", () => Promise.reject("why"));
    return EventEmitter.once(soon(emitter, ["a"]), "error");
  },
});
