// The clock, marks and measures. The observers of the event loop and of garbage collection only throw.

import { clock } from "#core";
import { refusal, refusals, words } from "#internal/placeholders";
import { illegalConstructor } from "#internal/validate";
import { exposeInterface } from "../internal/web/interface";

interface Timing {
  start?: string | number;
  end?: string | number;
  duration?: number;
  detail?: unknown;
}

/** Only this file can construct an entry. */
const KEY = Symbol();

class PerformanceEntry {
  readonly #fields: { name: string; entryType: string; startTime: number; duration: number; detail: unknown };

  constructor(key: symbol, entryType: string, name: string, startTime: number, duration: number, detail: unknown) {
    if (key !== KEY) {
      throw illegalConstructor();
    }
    this.#fields = { name: `${name}`, entryType, startTime, duration, detail: structuredClone(detail ?? null) };
  }

  get name(): string {
    return this.#fields.name;
  }

  get entryType(): string {
    return this.#fields.entryType;
  }

  get startTime(): number {
    return this.#fields.startTime;
  }

  get duration(): number {
    return this.#fields.duration;
  }

  get detail(): unknown {
    return this.#fields.detail;
  }

  toJSON(): object {
    return { ...this.#fields };
  }
}

class PerformanceMark extends PerformanceEntry {
  constructor(name: string, options?: { startTime?: number; detail?: unknown }) {
    super(KEY, "mark", name, options?.startTime ?? clock.now(), 0, options?.detail);
  }
}

class PerformanceMeasure extends PerformanceEntry {}

let entries: PerformanceEntry[] = [];

function timeOf(mark: string | number | undefined): number | undefined {
  if (typeof mark !== "string") {
    return mark;
  }
  const entry = entries.findLast(({ name, entryType }) => name === mark && entryType === "mark");
  if (!entry) {
    throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
  }
  return entry.startTime;
}

function matcher(type: string | undefined, name: string | undefined): (entry: PerformanceEntry) => boolean {
  return (entry) => entry.entryType === (type ?? entry.entryType) && entry.name === (name ?? entry.name);
}

function find(type?: string, name?: string): PerformanceEntry[] {
  return entries.filter(matcher(type, name)).sort((left, right) => left.startTime - right.startTime);
}

function clear(type: string, name: string | undefined): void {
  const matches = matcher(type, name);
  entries = entries.filter((entry) => !matches(entry));
}

class Performance {
  constructor() {
    throw illegalConstructor();
  }

  now(): number {
    return clock.now();
  }

  get timeOrigin(): number {
    return (origin ??= Date.now() - clock.now());
  }

  mark(name: string, options?: { startTime?: number; detail?: unknown }): PerformanceMark {
    const mark = new PerformanceMark(name, options);
    entries.push(mark);
    return mark;
  }

  measure(name: string, startOrTiming?: string | Timing, endMark?: string): PerformanceMeasure {
    const timing = typeof startOrTiming === "object" ? startOrTiming : { start: startOrTiming };
    const given = timeOf(timing.start);
    const { duration, detail } = timing;
    const end =
      timeOf(endMark ?? timing.end) ?? (given === undefined || duration === undefined ? clock.now() : given + duration);
    const start = given ?? (duration === undefined ? 0 : end - duration);
    const measure = new PerformanceMeasure(KEY, "measure", name, start, end - start, detail);
    entries.push(measure);
    return measure;
  }

  clearMarks(name?: string): void {
    clear("mark", name);
  }

  clearMeasures(name?: string): void {
    clear("measure", name);
  }

  getEntries(): PerformanceEntry[] {
    return find();
  }

  getEntriesByName(name: string, type?: string): PerformanceEntry[] {
    return find(type, name);
  }

  getEntriesByType(type: string): PerformanceEntry[] {
    return find(type);
  }
}

let origin: number | undefined;

const SHOWN = ["name", "entryType", "startTime", "duration", "detail"];
exposeInterface(PerformanceEntry, "PerformanceEntry", SHOWN);
exposeInterface(PerformanceMark, "PerformanceMark");
exposeInterface(PerformanceMeasure, "PerformanceMeasure");
exposeInterface(Performance, "Performance");

const MISSING_METHODS = `
  addEventListener clearResourceTimings dispatchEvent eventLoopUtilization markResourceTiming removeEventListener
  setResourceTimingBufferSize timerify toJSON
`;
for (const name of words(MISSING_METHODS)) {
  Object.defineProperty(Performance.prototype, name, {
    value: refusal(`performance.${name}`),
    writable: true,
    configurable: true,
  });
}
Object.defineProperty(Performance.prototype, "nodeTiming", {
  get: refusal("performance.nodeTiming"),
  configurable: true,
});

const MISSING = `
  PerformanceObserver PerformanceObserverEntryList PerformanceResourceTiming monitorEventLoopDelay eventLoopUtilization
  timerify createHistogram
`;

export default {
  Performance,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  ...refusals("perf_hooks", MISSING),
  performance: Object.create(Performance.prototype),
  constants: {
    NODE_PERFORMANCE_GC_MAJOR: 4,
    NODE_PERFORMANCE_GC_MINOR: 1,
    NODE_PERFORMANCE_GC_INCREMENTAL: 8,
    NODE_PERFORMANCE_GC_WEAKCB: 16,
    NODE_PERFORMANCE_GC_FLAGS_NO: 0,
    NODE_PERFORMANCE_GC_FLAGS_CONSTRUCT_RETAINED: 2,
    NODE_PERFORMANCE_GC_FLAGS_FORCED: 4,
    NODE_PERFORMANCE_GC_FLAGS_SYNCHRONOUS_PHANTOM_PROCESSING: 8,
    NODE_PERFORMANCE_GC_FLAGS_ALL_AVAILABLE_GARBAGE: 16,
    NODE_PERFORMANCE_GC_FLAGS_ALL_EXTERNAL_MEMORY: 32,
    NODE_PERFORMANCE_GC_FLAGS_SCHEDULE_IDLE: 64,
  },
};
