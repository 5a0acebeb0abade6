// `Date`. QuickJS's own knows no time zone in the sandbox, and reads other texts as dates than V8's does.

import { internal } from "../core/builtins";
import { engine } from "../core/engine";
import { timeZone, zoneName } from "../core/local-time";
import { replace } from "./replace";

type Method = (this: Date, ...args: unknown[]) => number;

const FIELDS = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"];
const INVALID = "Invalid Date";

const intl = (): typeof import("#internal/intl") => internal("intl");
const parse = (text: string): number => internal<typeof import("#internal/date-parser")>("date-parser").parseDate(text);

const NativeDate = Date;
const { prototype, now, UTC } = NativeDate;
const { getTime, setTime, toDateString, toTimeString } = prototype;

function toPrimitive(value: unknown): unknown {
  if (Object(value) !== value || engine.className(value) === "Date") {
    return value;
  }
  const object = value as { [Symbol.toPrimitive]?(hint: string): unknown };
  const primitive = object[Symbol.toPrimitive] ? object[Symbol.toPrimitive]?.("default") : object.valueOf();
  return Object(primitive) === primitive ? String(object) : primitive;
}

/** A date whose universal time is what the local clock shows at the given date. */
function wallClock(date: Date): Date {
  return new NativeDate(timeZone().toLocal(getTime.call(date)));
}

/** How many whole minutes the local clock is behind universal time. */
function timezoneOffset(date: Date): number {
  const time = getTime.call(date);
  return Math.trunc((time - timeZone().toLocal(time)) / 60_000) + 0;
}

function timeText(date: Date): string {
  if (Number.isNaN(getTime.call(date))) {
    return INVALID;
  }
  const behind = timezoneOffset(date);
  const sign = behind > 0 ? "-" : "+";
  const hours = String(Math.floor(Math.abs(behind) / 60)).padStart(2, "0");
  const minutes = String(Math.abs(behind) % 60).padStart(2, "0");
  // V8 has the offset here too, for a zone whose name it does not know.
  const name = zoneName() === "UTC" ? "Coordinated Universal Time" : `GMT${sign}${hours}:${minutes}`;
  return `${toTimeString.call(wallClock(date)).slice(0, 8)} GMT${sign}${hours}${minutes} (${name})`;
}

function fullText(date: Date): string {
  return Number.isNaN(getTime.call(date)) ? INVALID : `${toDateString.call(wallClock(date))} ${timeText(date)}`;
}

function adaptConstructor(): void {
  function Date(...args: unknown[]): unknown {
    if (!new.target) {
      return fullText(new NativeDate());
    }
    if (args.length === 1) {
      const value = toPrimitive(args[0]);
      args = [typeof value === "string" ? parse(value) : value];
    } else if (args.length > 1) {
      args = [timeZone().fromLocal(UTC(...(args as [number])))];
    }
    return Reflect.construct(NativeDate, args, new.target);
  }
  Object.defineProperties(Date, {
    length: { value: 7 },
    name: { value: "Date" },
    prototype: { value: prototype, writable: false },
  });
  replace(Date, { now, parse: (text: unknown) => parse(`${text}`), UTC });
  replace(globalThis, { Date });
  replace(prototype, { constructor: Date });
}

function adaptFields(): void {
  const natives = prototype as unknown as Record<string, Method>;
  for (const field of [...FIELDS, "Day", "Year"]) {
    const get = natives[`get${field}`] as Method;
    replace(prototype, {
      [`get${field}`](): number {
        return get.call(wallClock(this));
      },
    });
  }
  for (const field of [...FIELDS, "Year"]) {
    const set = natives[`set${field}`] as Method;
    replace(prototype, {
      [`set${field}`](...args: unknown[]): number {
        return setTime.call(this, timeZone().fromLocal(set.apply(wallClock(this), args)));
      },
    });
  }
}

export function adaptDate(): void {
  adaptConstructor();
  adaptFields();
  replace(prototype, {
    getTimezoneOffset(): number {
      return timezoneOffset(this);
    },
    toString(): string {
      return fullText(this);
    },
    toDateString(): string {
      return toDateString.call(wallClock(this));
    },
    toTimeString(): string {
      return timeText(this);
    },
    toLocaleString(...args: unknown[]): string {
      return intl().formatDate(this, "both", args);
    },
    toLocaleDateString(...args: unknown[]): string {
      return intl().formatDate(this, "date", args);
    },
    toLocaleTimeString(...args: unknown[]): string {
      return intl().formatDate(this, "time", args);
    },
  });
}
