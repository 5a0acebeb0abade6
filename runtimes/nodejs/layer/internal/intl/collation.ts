import { memoize, nativeGroup, unsupported } from "#core";
import { firstLocale, type Options } from "./locales";

type Compare = (left: string, right: string) => number;

const natives = nativeGroup<{ comparer(locale: string, sensitivity: string, ignoresPunctuation: boolean): Compare }>(
  "collation",
);

const comparerFor = memoize((settings: string): Compare => {
  const [locale = "", sensitivity = "", ignoresPunctuation] = settings.split(" ");
  return natives.comparer(locale, sensitivity, ignoresPunctuation === "true");
});

function choice(options: Options, name: string, choices: string[]): string | undefined {
  const value = options[name] === undefined ? undefined : `${options[name]}`;
  if (value !== undefined && !choices.includes(value)) {
    throw new RangeError(`Value ${value} out of range for Intl.Collator options property ${name}`);
  }
  return value;
}

export function comparer(locales: unknown, given: unknown): Compare {
  const options = (given ?? {}) as Options;
  const [locale = "", extension = ""] = firstLocale(locales).toLowerCase().split("-u-");
  const isPlainExtension = /^(-?(kn(-true|-false)?|kf-(upper|lower|false)))*$/.test(extension);
  const hasFallback = Array.isArray(locales) && locales.length > 1 && !locale.startsWith("en");
  if (
    choice(options, "usage", ["sort", "search"]) === "search" ||
    options.collation !== undefined ||
    !isPlainExtension ||
    hasFallback
  ) {
    throw unsupported("A collation other than one locale's default for sorting");
  }
  const caseFirst = choice(options, "caseFirst", ["upper", "lower", "false"]) ?? /kf-(\w+)/.exec(extension)?.[1];
  const isNumeric = options.numeric === undefined ? /kn(?!-false)/.test(extension) : Boolean(options.numeric);
  const sensitivity = choice(options, "sensitivity", ["base", "accent", "case", "variant"]);
  const tag = `${locale}-u${caseFirst ? `-kf-${caseFirst}` : ""}-kn-${isNumeric}`;
  return comparerFor(`${tag} ${sensitivity ?? "variant"} ${Boolean(options.ignorePunctuation)}`);
}

let byDefault: Compare | undefined;

export function compareText(left: unknown, right: unknown, locales: unknown, options: unknown): number {
  if (left === undefined || left === null) {
    throw new TypeError("String.prototype.localeCompare called on null or undefined");
  }
  const compare =
    locales === undefined && options === undefined ? (byDefault ??= comparer([], {})) : comparer(locales, options);
  return compare(`${left}`, `${right}`);
}
