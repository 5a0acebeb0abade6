// The locales and options that `Intl` is given.

import { environment, unsupported } from "#core";

export type Options = Record<string, unknown>;

const LANGUAGE_TAG = /^([a-z]{2,3}|[a-z]{5,8})(-[a-z\d]{1,8})*$/i;

/** The machine's locale, from the variables that ICU reads. */
function defaultLocale(): string {
  const name = environment.LC_ALL ?? environment.LC_MESSAGES ?? environment.LANG ?? "";
  const tag = name.replace(/[.@].*/, "").replace("_", "-");
  return LANGUAGE_TAG.test(tag) && tag !== "POSIX" ? tag : "en-US";
}

export function firstLocale(locales: unknown): string {
  const tags = typeof locales === "string" ? [locales] : Array.from((locales ?? []) as unknown[], String);
  if (!tags.every((tag) => LANGUAGE_TAG.test(tag))) {
    throw new RangeError("Incorrect locale information provided");
  }
  return tags[0] ?? defaultLocale();
}

export const AMERICAN = /^en(-US)?$/i;

/** Throws unless the locale is one of `supported`, and each option that is set is one of `known`. */
export function checkOptions(what: string, [locales, given]: unknown[], supported: RegExp, known: string[]): Options {
  const locale = firstLocale(locales);
  if (!supported.test(locale)) {
    throw unsupported(`${what} for the locale "${locale}"`, "pass `en-US`, or build the text from its parts");
  }
  const options = (given ?? {}) as Options;
  const unknown = Object.keys(options).find((name) => options[name] !== undefined && !known.includes(name));
  if (unknown) {
    throw unsupported(`${what} with the option \`${unknown}\``, "build the text from its parts");
  }
  return options;
}

/** The only languages with rules of their own for upper and lower case. */
export function checkCasing(locales: unknown): void {
  const locale = firstLocale(locales);
  if (/^(az|el|hy|lt|tr)\b/i.test(locale)) {
    throw unsupported(`Changing case for the locale "${locale}"`, "use `toLowerCase` or `toUpperCase`");
  }
}
