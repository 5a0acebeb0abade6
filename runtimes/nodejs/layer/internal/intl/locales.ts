// The locales and options that `Intl` is given. The default locale is `en-US`.

import { unsupported } from "#core";

export type Options = Record<string, unknown>;

const LANGUAGE_TAG = /^([a-z]{2,3}|[a-z]{5,8})(-[a-z\d]{1,8})*$/i;

export function firstLocale(locales: unknown): string {
  const tags = typeof locales === "string" ? [locales] : Array.from((locales ?? []) as unknown[], String);
  if (!tags.every((tag) => LANGUAGE_TAG.test(tag))) {
    throw new RangeError("Incorrect locale information provided");
  }
  return tags[0] ?? "en-US";
}

/** Throws unless the locale is American English and each option that is set is one of `known`. */
export function englishOptions(what: string, [locales, given]: unknown[], known: string[]): Options {
  const locale = firstLocale(locales);
  if (!/^en(-US)?$/i.test(locale)) {
    throw unsupported(`${what} for the locale "${locale}"`, "use `en-US`, or build the text from its parts");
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
