// `Intl`, and the methods of the language that depend on a locale.
//
// Packages make formatters while they load, and may never use them. So it is the use that throws, not `new`.

import { zoneName } from "#core";
import { refusal } from "#internal/placeholders";
import { comparer } from "./intl/collation";
import { formatDate, formatNumber } from "./intl/formats";
import { AMERICAN, checkOptions, firstLocale, type Options } from "./intl/locales";
import { segmentsOf } from "./intl/segments";

export { compareText } from "./intl/collation";
export { checkCasing } from "./intl/locales";
export { formatDate, formatNumber };

/** Makes the functions of one formatter from the arguments of its constructor. */
type Implementation = (args: unknown[]) => Record<string, unknown>;

function service(name: string, methods: string, implement?: Implementation): unknown {
  const implementations = new WeakMap<object, Record<string, unknown>>();
  function Service(this: object, ...args: unknown[]): object {
    const self = new.target ? this : Object.create(Service.prototype);
    implementations.set(self, implement?.(args) ?? {});
    return self;
  }
  for (const method of [...methods.split(" "), "resolvedOptions"]) {
    Object.defineProperty(Service.prototype, method, {
      configurable: true,
      get(this: object): unknown {
        return implementations.get(this)?.[method] ?? refusal(`Intl.${name}.prototype.${method}`);
      },
    });
  }
  Object.defineProperty(Service.prototype, Symbol.toStringTag, { value: `Intl.${name}`, configurable: true });
  return Object.defineProperties(Service, {
    name: { value: name },
    supportedLocalesOf: { value: refusal(`Intl.${name}.supportedLocalesOf`), writable: true, configurable: true },
  });
}

const collator: Implementation = ([locales, options]) => {
  const compare = comparer(locales, options);
  return { compare: (left: unknown, right: unknown) => compare(`${left}`, `${right}`) };
};

const dateTimeFormat: Implementation = (args) => ({
  format(date: number = Date.now()): string {
    if (Number.isNaN(new Date(Number(date)).getTime())) {
      throw new RangeError("Invalid time value");
    }
    return formatDate(new Date(Number(date)), "date", args);
  },
  resolvedOptions(): object {
    const options = checkOptions("Formatting a date", args, /./, ["timeZone"]);
    const locale = firstLocale(args[0]);
    const resolved = {
      locale,
      calendar: "gregory",
      numberingSystem: "latn",
      timeZone: zoneName(options.timeZone),
      year: "numeric",
      month: "numeric",
      day: "numeric",
    };
    // Programs call this to learn the machine's locale and zone, which must work in any locale.
    if (AMERICAN.test(locale)) {
      return resolved;
    }
    for (const name of ["calendar", "numberingSystem", "year", "month", "day"]) {
      Object.defineProperty(resolved, name, {
        get: refusal(`Intl.DateTimeFormat("${locale}").resolvedOptions().${name}`),
      });
    }
    return resolved;
  },
});

const RANGES = "formatToParts formatRange formatRangeToParts";

const members = {
  getCanonicalLocales: refusal("Intl.getCanonicalLocales"),
  supportedValuesOf: refusal("Intl.supportedValuesOf"),
  DateTimeFormat: service("DateTimeFormat", `format ${RANGES}`, dateTimeFormat),
  NumberFormat: service("NumberFormat", `format ${RANGES}`, (args) => ({
    format: (value: unknown) => formatNumber(value, args),
  })),
  Collator: service("Collator", "compare", collator),
  PluralRules: service("PluralRules", "select selectRange"),
  RelativeTimeFormat: service("RelativeTimeFormat", "format formatToParts"),
  ListFormat: service("ListFormat", "format formatToParts"),
  Locale: service("Locale", "toString", refusal("Intl.Locale")),
  DisplayNames: service("DisplayNames", "of"),
  Segmenter: service("Segmenter", "segment", ([, options]) => ({
    segment: (text: unknown) => segmentsOf(`${text}`, options as Options | undefined),
  })),
  DurationFormat: service("DurationFormat", "format formatToParts"),
};

export const Intl = Object.defineProperty({}, Symbol.toStringTag, { value: "Intl", configurable: true });
for (const [name, value] of Object.entries(members)) {
  Object.defineProperty(Intl, name, { value, writable: true, configurable: true });
}
