// The options of `util.inspect`, and its state during one call.

import { builtin } from "#core";

export const defaultOptions = Object.seal({
  showHidden: false,
  depth: 2 as number | null,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3 as number | boolean,
  sorted: false as boolean | ((left: string, right: string) => number),
  getters: false as boolean | "get" | "set",
  numericSeparator: false,
});

export type Options = typeof defaultOptions;

export interface State extends Options {
  stylize(text: string, style: string): string;
  /** All that the caller passed, which a custom inspector is also given. */
  given: object;
  /** The objects that are being formatted, outermost first. */
  ancestors: unknown[];
  /** The number of each object that contains itself. */
  cycles: Map<unknown, number>;
  indent: number;
  /** The level of the object that was begun last. */
  lastLevel: number;
}

export const styles: Record<string, string> = Object.assign(Object.create(null), {
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
  module: "underline",
});

/** The codes that turn each style on and off. */
export const colors: Record<string, [number, number]> = Object.assign(Object.create(null), {
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
});

const HUES = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];
HUES.forEach((hue, index) => (colors[hue.toLowerCase()] = [30 + index, 39]));
HUES.forEach((hue, index) => (colors[`bg${hue}`] = [40 + index, 49]));
Object.assign(colors, { framed: [51, 54], overlined: [53, 55] });
HUES.forEach((hue, index) => (colors[index ? `${hue.toLowerCase()}Bright` : "gray"] = [90 + index, 39]));
HUES.forEach((hue, index) => (colors[index ? `bg${hue}Bright` : "bgGray"] = [100 + index, 49]));

const ALIASES = {
  gray: ["grey", "blackBright"],
  bgGray: ["bgGrey", "bgBlackBright"],
  dim: ["faint"],
  strikethrough: ["crossedout", "strikeThrough", "crossedOut"],
  hidden: ["conceal"],
  inverse: ["swapColors", "swapcolors"],
  doubleunderline: ["doubleUnderline"],
};
for (const [name, aliases] of Object.entries(ALIASES)) {
  aliases.forEach((alias) => Object.defineProperty(colors, alias, { get: () => colors[name], configurable: true }));
}

export const plain = (text: string): string => text;

export function colored(text: string, style: string): string {
  const { inspect } = builtin("util");
  const codes = inspect.colors[Reflect.get(inspect.styles, style)];
  return codes ? `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m` : text;
}

/** The options among a state's fields. */
export function optionsOf(state: State): Options & Pick<State, "stylize"> {
  const known = Object.keys(defaultOptions).map((name) => [name, state[name as keyof Options]]);
  return { stylize: state.stylize, ...Object.fromEntries(known), ...state.given };
}

/** Runs `format` with a deeper indent. */
export function indented<Result>(state: State, columns: number, format: () => Result): Result {
  state.indent += columns;
  try {
    return format();
  } finally {
    state.indent -= columns;
  }
}
