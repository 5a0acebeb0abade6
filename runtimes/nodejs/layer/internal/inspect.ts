// `util.inspect` and `util.format`.

import { proxyParts } from "#internal/proxies";
import { validateObject } from "#internal/validate";
import { colored, defaultOptions, plain, type State } from "./inspect/options";
import { numberText } from "./inspect/primitives";
import { formatValue, isLanguagePrototype } from "./inspect/values";

export { widthOf } from "./inspect/layout";
export { colors, defaultOptions, styles } from "./inspect/options";

/** Takes an object of options, or `showHidden`, `depth` and `colors`. */
export function inspect(value: unknown, ...[options, depth, colors]: unknown[]): string {
  const given = typeof options === "boolean" ? { showHidden: options } : (options ?? {});
  const state: State = {
    stylize: plain,
    ...defaultOptions,
    ...(depth !== undefined && { depth: depth as number }),
    ...(colors !== undefined && { colors: colors as boolean }),
    ...given,
    given,
    ancestors: [],
    cycles: new Map(),
    indent: 0,
    lastLevel: 0,
  };
  state.maxArrayLength ??= Infinity;
  state.maxStringLength ??= Infinity;
  if (state.colors) {
    state.stylize = colored;
  }
  return formatValue(state, value, 0);
}

/** Whether the object's class, and not the language, says what it is as a string. */
function hasOwnText(object: object): boolean {
  for (let holder = proxyParts(object)?.[0] ?? object; holder !== null; holder = Object.getPrototypeOf(holder)) {
    const defines = (key: PropertyKey): boolean =>
      Object.hasOwn(holder, key) && typeof Reflect.get(holder, key) === "function";
    if (defines("toString") || defines(Symbol.toPrimitive)) {
      return !isLanguagePrototype(holder);
    }
  }
  return false;
}

function asJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (error instanceof TypeError && /circular/.test(error.message)) {
      return "[Circular]";
    }
    throw error;
  }
}

function substitute(letter: string, value: unknown, options: { numericSeparator?: boolean }): string {
  const number = (given: number | bigint): string =>
    numberText(given, options.numericSeparator ?? defaultOptions.numericSeparator);
  switch (letter) {
    case "s":
      if (typeof value === "number" || typeof value === "bigint") {
        return number(value);
      }
      if (typeof value === "object" && value !== null && !hasOwnText(value)) {
        return inspect(value, { ...options, compact: 3, colors: false, depth: 0 });
      }
      return String(value);
    case "j":
      return asJson(value);
    case "O":
      return inspect(value, options);
    case "o":
      return inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 });
    case "c":
      return "";
  }
  if (typeof value === "symbol") {
    return "NaN";
  }
  if (letter === "f") {
    return number(parseFloat(value as string));
  }
  if (typeof value === "bigint") {
    return number(value);
  }
  return number(letter === "i" ? parseInt(value as string) : Number(value));
}

export function formatWithOptions(options: object, args: unknown[]): string {
  validateObject(options, "inspectOptions");
  const rest = args.slice();
  const parts: string[] = [];
  if (typeof rest[0] === "string" && rest.length > 1) {
    const filled = (rest.shift() as string).replace(/%[sjdOoifc%]/g, (specifier) => {
      if (specifier === "%%") {
        return "%";
      }
      return rest.length > 0 ? substitute(specifier.charAt(1), rest.shift(), options) : specifier;
    });
    parts.push(filled);
  }
  return [...parts, ...rest.map((value) => (typeof value === "string" ? value : inspect(value, options)))].join(" ");
}
