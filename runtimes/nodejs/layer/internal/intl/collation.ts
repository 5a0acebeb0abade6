import { memoize, nativeGroup, unsupported } from "#core";
import { firstLocale, type Options } from "./locales";

type Compare = (left: string, right: string) => number;

const natives = nativeGroup<{ comparer(locale: string, sensitivity: string, ignoresPunctuation: boolean): Compare }>(
  "collation",
);

/** ICU4X orders Chinese characters by their code points, and Node's ICU by their radicals and strokes. */
const HAN =
  /[\p{Script=Han}\u3190-\u319f\u31c0-\u31ef\u3220-\u3247\u3280-\u32b0\u32c0-\u32cb\u32ff\u3358-\u3370\u337b-\u337f\u33e0-\u33fe\u{1d360}-\u{1d378}\u{1f210}-\u{1f251}]/gu;
const MAY_DIFFER = /[\u2e80-\ufaff]/;

function checkComparable(left: string, right: string): void {
  const [first = "", second = ""] = [left, right].map((text) => text.match(HAN)?.join(""));
  const hasOtherHan = !first.startsWith(second) && !second.startsWith(first);
  if (hasOtherHan || !left.isWellFormed() || !right.isWellFormed()) {
    throw unsupported(
      `Collating ${hasOtherHan ? "different Chinese characters" : "a lone surrogate"}`,
      "compare them with `<`",
    );
  }
}

const comparerFor = memoize((settings: string): Compare => {
  const [locale = "", sensitivity = "", ignoresPunctuation] = settings.split(" ");
  const compare = natives.comparer(locale, sensitivity, ignoresPunctuation === "true");
  return (left, right) => {
    if (MAY_DIFFER.test(left + right)) {
      checkComparable(left, right);
    }
    return compare(left, right);
  };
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
