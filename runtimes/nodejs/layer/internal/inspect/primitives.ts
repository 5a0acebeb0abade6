// Primitives as `util.inspect` shows them.

import type { State } from "./options";

const SHORT_ESCAPES: Record<string, string> = {
  "\b": "b",
  "\t": "t",
  "\n": "n",
  "\f": "f",
  "\r": "r",
  "'": "'",
  "\\": "\\",
};

function escapeCharacter(character: string): string {
  const code = character.charCodeAt(0);
  if (code > 0xff) {
    return `\\u${code.toString(16)}`;
  }
  return `\\${SHORT_ESCAPES[character] ?? `x${code.toString(16).toUpperCase().padStart(2, "0")}`}`;
}

export const escapeText = (text: string): string => text.replace(/[\p{Cc}\p{Cs}'\\]/gu, escapeCharacter);

/** Uses the first kind of quote that the text does not have. */
export function quote(text: string): string {
  const isFree = (mark: string): boolean => !text.includes(mark) && !(mark === "`" && text.includes("${"));
  const mark = ["'", '"', "`"].find(isFree) ?? "'";
  return mark + (mark === "'" ? escapeText(text) : text.replace(/[\p{Cc}\p{Cs}\\]/gu, escapeCharacter)) + mark;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count > 1 ? "s" : ""}`;

export function numberText(value: number | bigint, hasSeparators: boolean): string {
  let text = Object.is(value, -0) && !hasSeparators ? "-0" : String(value);
  if (hasSeparators && !text.includes("e")) {
    const [whole = "", fraction] = text.split(".");
    text = whole.replace(/\B(?=(\d{3})+$)/g, "_") + (fraction ? `.${fraction.replace(/\d{3}\B/g, "$&_")}` : "");
  }
  return typeof value === "bigint" ? `${text}n` : text;
}

function formatString(state: State, whole: string): string {
  const text = whole.slice(0, state.maxStringLength);
  const rest = text.length < whole.length ? `... ${plural(whole.length - text.length, "more character")}` : "";
  const isLong = state.compact !== true && text.length > 16 && text.length > state.breakLength - state.indent - 4;
  const lines = isLong ? (text.match(/[^\n]*\n|[^\n]+/g) as string[]) : [text];
  return lines.map((line) => state.stylize(quote(line), "string")).join(` +\n${" ".repeat(state.indent + 2)}`) + rest;
}

export function formatPrimitive(state: State, value: unknown): string {
  switch (typeof value) {
    case "string":
      return formatString(state, value);
    case "number":
    case "bigint":
      return state.stylize(numberText(value, state.numericSeparator), typeof value);
    default:
      return state.stylize(String(value), value === null ? "null" : typeof value);
  }
}
