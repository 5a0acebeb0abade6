// Numbers and dates in American English.

import { timeZone, unsupported } from "#core";
import { AMERICAN, checkOptions, type Options } from "./locales";

const NUMBER_OPTIONS = "style currency useGrouping minimumIntegerDigits minimumFractionDigits maximumFractionDigits";

/** These locales write a plain number as Americans do. */
const SAME_DECIMALS = /^en(-(AU|CA|GB|IE|NZ|SG|US))?$/i;

function digitCount(options: Options, name: string, min: number, max: number): number | undefined {
  const count = options[name] === undefined ? undefined : Number(options[name]);
  if (count !== undefined && !(count >= min && count <= max)) {
    throw new RangeError(`${name} value is out of range.`);
  }
  return count && Math.floor(count);
}

/** Multiplies by a power of ten and rounds half up. Like ICU, it starts from the number's shortest decimal text. */
function scaled(size: number | bigint, power: number): bigint {
  const [mantissa = "", exponent = 0] = String(size).split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  const shift = power + Number(exponent) - fraction.length;
  const digits = BigInt(whole + fraction);
  const unit = 10n ** BigInt(Math.abs(shift));
  return shift >= 0 ? digits * unit : (digits + unit / 2n) / unit;
}

export function formatNumber(given: unknown, args: unknown[]): string {
  const locales = (args[1] as Options | undefined)?.style === "currency" ? AMERICAN : SAME_DECIMALS;
  const options = checkOptions("Formatting a number", args, locales, NUMBER_OPTIONS.split(" "));
  const { style = "decimal", currency, useGrouping = true } = options;
  const isDollars = style === "currency" && currency === "USD";
  if (
    !(isDollars || style === "decimal" || style === "percent") ||
    typeof useGrouping !== "boolean" ||
    typeof given === "string"
  ) {
    throw unsupported("Formatting anything but a number as a decimal, a percentage or US dollars");
  }
  const wantedLeast = digitCount(options, "minimumFractionDigits", 0, 100);
  const wantedMost = digitCount(options, "maximumFractionDigits", wantedLeast ?? 0, 100);
  const least = wantedLeast ?? Math.min(isDollars ? 2 : 0, wantedMost ?? 2);
  const most = wantedMost ?? Math.max(least, isDollars ? 2 : 0, style === "decimal" ? 3 : 0);

  const value = typeof given === "bigint" ? given : Number(given);
  const isNegative = value < 0 || Object.is(value, -0);
  let text = Number.isNaN(value) ? "NaN" : "∞";
  if (typeof value === "bigint" || Number.isFinite(value)) {
    const width = most + (digitCount(options, "minimumIntegerDigits", 1, 21) ?? 1);
    const digits = String(scaled(isNegative ? -value : value, most + (style === "percent" ? 2 : 0))).padStart(
      width,
      "0",
    );
    const whole = digits.slice(0, digits.length - most);
    const fraction = digits.slice(whole.length).replace(/0+$/, "").padEnd(least, "0");
    text = (useGrouping ? whole.replace(/\B(?=(\d{3})+$)/g, ",") : whole) + (fraction && `.${fraction}`);
  }
  return `${isNegative ? "-" : ""}${isDollars ? "$" : ""}${text}${style === "percent" ? "%" : ""}`;
}

export function formatDate(given: Date, parts: "date" | "time" | "both", args: unknown[]): string {
  const instant = Date.prototype.getTime.call(given);
  if (Number.isNaN(instant)) {
    return "Invalid Date";
  }
  const options = checkOptions("Formatting a date", args, AMERICAN, ["timeZone"]);
  const date = new Date(timeZone(options.timeZone).toLocal(instant));
  const year = date.getUTCFullYear();
  const hour = date.getUTCHours();
  const day = `${date.getUTCMonth() + 1}/${date.getUTCDate()}/${year > 0 ? year : 1 - year}`;
  const time = `${hour % 12 || 12}${date.toISOString().slice(-11, -5)} ${hour < 12 ? "AM" : "PM"}`;
  return { date: day, time, both: `${day}, ${time}` }[parts];
}
