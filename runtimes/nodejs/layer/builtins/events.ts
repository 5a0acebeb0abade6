import { internal } from "#core";
import { defineLazy, forwarders } from "#internal/lazy";
import { validateBoolean, validateNumber } from "#internal/validate";
import { CAPTURE, defaults, ERROR_MONITOR, EventEmitter, ON_REJECTION } from "./events/emitter";

const helpers = (): typeof import("#internal/event-helpers") => internal("event-helpers");

Object.assign(
  EventEmitter,
  forwarders(helpers, [
    "addAbortListener",
    "once",
    "on",
    "getEventListeners",
    "getMaxListeners",
    "listenerCount",
    "setMaxListeners",
  ]),
  {
    EventEmitter,
    usingDomains: false,
    captureRejectionSymbol: ON_REJECTION,
    errorMonitor: ERROR_MONITOR,
  },
);

Object.defineProperties(EventEmitter, {
  captureRejections: {
    enumerable: true,
    get: () => EventEmitter.prototype[CAPTURE],
    set(value: unknown): void {
      validateBoolean(value, "EventEmitter.captureRejections");
      EventEmitter.prototype[CAPTURE] = value;
    },
  },
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaults.maxListeners,
    set(value: unknown): void {
      validateNumber(value, "defaultMaxListeners", 0);
      defaults.maxListeners = value;
    },
  },
});

defineLazy(EventEmitter, "EventEmitterAsyncResource", () => helpers().asyncResourceClass());

export default EventEmitter;
