// Reads a date as V8 does: the standard's format first, and otherwise whatever numbers and words it finds.

import { timeZone } from "#core";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const ZONE_HOURS = new Map(
  Object.entries({
    ut: 0,
    utc: 0,
    z: 0,
    gmt: 0,
    edt: -4,
    est: -5,
    cdt: -5,
    cst: -6,
    mdt: -6,
    mst: -7,
    pdt: -7,
    pst: -8,
  }),
);

const ISO_DATE = /^(\d{4}|(?!-0{6})[+-]\d{6})(?!\d)(?:-(0[1-9]|1[0-2])(?!\d)(?:-(0[1-9]|[12]\d|3[01])(?!\d))?)?/;
const ISO_TIME = /^t(\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(z|([+-])([01]\d|2[0-3]):?([0-5]\d))?$/i;

/** A number, a word, or any other character. All that comes after the capital A counts as a letter. */
const TOKEN = /\d+|[^\0-@\s]+|[^]/g;

interface Fields {
  date: number[];
  namedMonth?: number;
  time: number[];
  /** 0 after `am`, and 12 after `pm`. */
  halfDay?: number;
  zone: { sign: number; hours?: number; minutes?: number };
  isIso: boolean;
}

const isNumber = (token = ""): boolean => /^\d/.test(token);
const isSign = (token = ""): boolean => token === "+" || token === "-";

/** Only nine significant digits count. */
const valueOf = (digits: string): number => Number(digits.replace(/^0+/, "").slice(0, 9));

function millisecondsOf(digits: string): number {
  const excess = Math.min(digits.length, 9) - 3;
  return excess > 0 ? Math.floor(valueOf(digits) / 10 ** excess) : valueOf(digits) * 10 ** -excess;
}

/** A comment in parentheses becomes one token that means nothing. */
function tokensOf(text: string): string[] {
  const tokens: string[] = [];
  let depth = 0;
  for (const token of text.match(TOKEN) ?? []) {
    if (depth === 0) {
      tokens.push(token.replace(/[A-Z]/g, (letter) => letter.toLowerCase()));
    }
    depth = Math.max(0, depth + Number(token === "(") - Number(token === ")"));
  }
  return tokens;
}

/** Reads what is not in the standard's format. Each method returns whether the text can still be a date. */
class LooseReader {
  #hasNumber: boolean;

  constructor(
    readonly tokens: string[],
    readonly fields: Fields,
  ) {
    this.#hasNumber = fields.date.length > 0;
  }

  read(): boolean {
    const { time, zone } = this.fields;
    for (let token = this.tokens.shift(); token !== undefined; token = this.tokens.shift()) {
      let isValid: boolean;
      if (isNumber(token)) {
        isValid = this.#number(valueOf(token));
      } else if (/^[^\0-@\s]/.test(token)) {
        isValid = this.#word(token);
      } else if (isSign(token) && (time.length > 0 || (zone.hours === 0 && zone.minutes === 0))) {
        isValid = this.#offset(token);
      } else {
        isValid = !this.#hasNumber || !(isSign(token) || token === ")");
      }
      if (!isValid) {
        return false;
      }
    }
    return true;
  }

  #skip(token: string): boolean {
    return this.tokens[0] === token && this.tokens.shift() !== undefined;
  }

  #endTime(...values: number[]): void {
    const { time } = this.fields;
    time.push(...values, 0, 0, 0);
    time.length = 4;
  }

  #number(value: number): boolean {
    const { date, time, zone } = this.fields;
    const continuesTime = value < ([0, 60, 60, 1000][time.length] ?? 0);
    this.#hasNumber = true;
    if (this.#skip(":")) {
      if (this.#skip(":")) {
        return time.push(value, 0) === 2;
      }
      this.#skip(".");
      return time.push(value) <= 4;
    }
    if (this.#skip(".") && continuesTime) {
      const fraction = this.tokens.shift() ?? "";
      this.#endTime(value, millisecondsOf(fraction));
      return isNumber(fraction);
    }
    if (zone.hours !== undefined && zone.minutes === undefined && value < 60) {
      zone.minutes = value;
      return true;
    }
    if (continuesTime) {
      this.#endTime(value);
      return /^[\sz+-]?$/.test(this.tokens[0] ?? "");
    }
    this.#skip("-");
    return date.push(value) <= 3;
  }

  #word(word: string): boolean {
    const month = MONTHS.indexOf(word.slice(0, 3)) + 1;
    const hours = ZONE_HOURS.get(word);
    if ((word === "am" || word === "pm") && this.fields.time.length > 0) {
      this.fields.halfDay = word === "am" ? 0 : 12;
    } else if (month > 0) {
      this.fields.namedMonth = month;
      this.#skip("-");
    } else if (hours !== undefined && this.#hasNumber) {
      Object.assign(this.fields.zone, { sign: hours < 0 ? -1 : 1, hours: Math.abs(hours), minutes: 0 });
    } else {
      return !this.#hasNumber && !isNumber(this.tokens[0]);
    }
    return true;
  }

  #offset(sign: string): boolean {
    const { zone } = this.fields;
    const digits = isNumber(this.tokens[0]) ? (this.tokens.shift() as string) : "";
    const value = valueOf(digits);
    this.#hasNumber = true;
    zone.sign = sign === "-" ? -1 : 1;
    if (this.tokens[0] === ":") {
      Object.assign(zone, { hours: value, minutes: undefined });
      return true;
    }
    Object.assign(
      zone,
      digits.length <= 2 ? { hours: value, minutes: 0 } : { hours: Math.floor(value / 100), minutes: value % 100 },
    );
    return digits.length >= 1 && digits.length <= 4;
  }
}

function calendarDay({ date, namedMonth, isIso }: Fields): [year: number, month: number, day: number] {
  const [first = NaN, second = 1, third = 1] = date;
  const startsWithYear = isIso || first < 1 || first > 31;
  if (namedMonth) {
    return startsWithYear ? [first, namedMonth, second] : [second, namedMonth, first];
  }
  return startsWithYear ? [first, second, third] : [third, first, second];
}

function timeValue(fields: Fields): number {
  const [written, month, day] = calendarDay(fields);
  const isShortYear = !fields.isIso && written >= 0 && written < 100;
  const year = isShortYear ? written + (written < 50 ? 2000 : 1900) : written;
  const [clockHour = 0, minute = 0, second = 0, millisecond = 0] = fields.time;
  const hour = fields.halfDay === undefined ? clockHour : (clockHour % 12) + fields.halfDay;
  const isMidnight = hour === 24 && minute + second + millisecond === 0;
  const isTime = (hour < 24 && minute < 60 && second < 60 && millisecond < 1000) || isMidnight;
  if (!isTime || (fields.halfDay !== undefined && clockHour > 12) || month < 1 || month > 12 || day < 1 || day > 31) {
    return NaN;
  }
  const { sign, hours = 0, minutes = 0 } = fields.zone;
  const minutesOfDay = hour * 60 + minute - sign * (hours * 60 + minutes);
  // `Date.UTC` would move a year below 100, and the calendar repeats itself every 400 years.
  const cycles = Math.floor(year / 400) - 1;
  const shown =
    Date.UTC(year - cycles * 400, month - 1, day, 0, minutesOfDay, second, millisecond) + cycles * 146097 * 86_400_000;
  const time = fields.zone.hours === undefined ? timeZone().fromLocal(shown) : shown;
  return Math.abs(time) <= 8.64e15 ? time : NaN;
}

export function parseDate(whole: string): number {
  const [text = ""] = whole.split("\0", 1);
  const fields: Fields = { date: [], time: [], zone: { sign: 1 }, isIso: false };
  const [start = "", ...dateParts] = ISO_DATE.exec(text) ?? [];
  const rest = text.slice(start.length);
  fields.date = dateParts.filter(Boolean).map(Number);

  if (start && /^(t(?![^\0-@\s])|$)/i.test(rest)) {
    const time = ISO_TIME.exec(rest || "T00:00Z");
    if (!time) {
      return NaN;
    }
    const [, hour, minute, second = 0, fraction = "0", zone, sign, hours = 0, minutes = 0] = time;
    if (hour === "24" && valueOf(fraction) > 0) {
      return NaN;
    }
    return timeValue({
      date: fields.date,
      time: [Number(hour), Number(minute), Number(second), millisecondsOf(fraction)],
      zone: zone ? { sign: sign === "-" ? -1 : 1, hours: Number(hours), minutes: Number(minutes) } : { sign: 1 },
      isIso: true,
    });
  }
  const loose = fields.date.length === 1 || fields.date.length === 2 ? rest.replace(/^-/, "") : rest;
  const tokens = tokensOf(start ? loose : loose.replace(/^-000000(?!\d)/, "-"));
  const isValid = new LooseReader(tokens, fields).read();
  return isValid ? timeValue(fields) : NaN;
}
