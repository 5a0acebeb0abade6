import { builtin } from "#core";
import { invalidType, invalidValue, nodeError, validateObject } from "#internal/validate";

interface Option {
  type: "string" | "boolean";
  short?: string;
  multiple?: boolean;
  default?: unknown;
}

interface Config {
  args?: string[];
  options?: Record<string, Option>;
  strict?: boolean;
  allowPositionals?: boolean;
  allowNegative?: boolean;
  tokens?: boolean;
}

interface OptionToken {
  kind: "option";
  name: string;
  rawName: string;
  index: number;
  value: string | undefined;
  inlineValue: boolean | undefined;
}

type Token =
  OptionToken | { kind: "positional"; index: number; value: string } | { kind: "option-terminator"; index: number };
type Options = Map<string, Option>;

function tokensOf(args: string[], options: Options): Token[] {
  const tokens: Token[] = [];
  let hasEnded = false;
  let next = 0;

  function addOption(
    index: number,
    name: string,
    rawName: string,
    inline: string | undefined,
    mayTakeNext: boolean,
  ): void {
    const takesNext = inline === undefined && mayTakeNext && options.get(name)?.type === "string" && next < args.length;
    const value = takesNext ? args[next++] : inline;
    tokens.push({
      kind: "option",
      name,
      rawName,
      index,
      value,
      inlineValue: value === undefined ? undefined : !takesNext,
    });
  }

  function addShortOptions(index: number, letters: string): void {
    for (let place = 0; place < letters.length; place++) {
      const letter = letters.charAt(place);
      const name = [...options].find(([, option]) => option.short === letter)?.[0] ?? letter;
      const rest = letters.slice(place + 1);
      const takesRest = rest !== "" && options.get(name)?.type === "string";
      addOption(index, name, `-${letter}`, takesRest ? rest : undefined, rest === "");
      if (takesRest) {
        return;
      }
    }
  }

  while (next < args.length) {
    const index = next++;
    const argument = args[index] as string;
    if (hasEnded || !/^-./s.test(argument)) {
      tokens.push({ kind: "positional", index, value: argument });
    } else if (argument === "--") {
      hasEnded = true;
      tokens.push({ kind: "option-terminator", index });
    } else if (argument.startsWith("--")) {
      const [, name = "", inline] = /^--(.[^=]*)(?:=(.*))?$/s.exec(argument) ?? [];
      addOption(index, name, `--${name}`, inline, true);
    } else {
      addShortOptions(index, argument.slice(1));
    }
  }
  return tokens;
}

function checkUsage(
  { name, rawName, value, inlineValue }: OptionToken,
  option: Option | undefined,
  allowsPositionals: boolean,
): void {
  if (!option) {
    const help = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw nodeError("ERR_PARSE_ARGS_UNKNOWN_OPTION", `Unknown option '${rawName}'${allowsPositionals ? help : ""}`);
  }
  const names = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  let problem: string | undefined;
  if (option.type === "string" && value === undefined) {
    problem = `Option '${names} <value>' argument missing`;
  } else if (option.type === "boolean" && value !== undefined) {
    problem = `Option '${names}' does not take an argument`;
  } else if (!inlineValue && /^-./s.test(value ?? "")) {
    const example = rawName.startsWith("--") ? `'${rawName}=-XYZ'` : `'--${name}=-XYZ' or '${rawName}-XYZ'`;
    problem =
      `Option '${rawName}' argument is ambiguous.\nDid you forget to specify the option argument for '${rawName}'?\n` +
      `To specify an option argument starting with a dash use ${example}.`;
  }
  if (problem) {
    throw nodeError("ERR_PARSE_ARGS_INVALID_OPTION_VALUE", problem);
  }
}

function optionsOf(config: Config): Options {
  const options = new Map(Object.entries(config.options ?? {}));
  for (const [name, option] of options) {
    validateObject(option, `options.${name}`);
    if (option.type !== "string" && option.type !== "boolean") {
      throw invalidType(`options.${name}.type`, "('string|boolean')", option.type);
    }
    if (option.short !== undefined && option.short.length !== 1) {
      throw invalidValue(`options.${name}.short`, option.short, "must be a single character");
    }
  }
  return options;
}

export function parseArgs(config: Config = {}): object {
  const { args = builtin("process").argv.slice(2), strict = true, allowPositionals = !strict, allowNegative } = config;
  const options = optionsOf(config);
  const tokens = tokensOf(args, options);
  const values: Record<string, unknown> = Object.create(null);
  const positionals: string[] = [];

  for (const token of tokens) {
    if (token.kind === "positional") {
      if (!allowPositionals) {
        const message = `Unexpected argument '${token.value}'. This command does not take positional arguments`;
        throw nodeError("ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL", message);
      }
      positionals.push(token.value);
    } else if (token.kind === "option") {
      const positive = allowNegative && token.name.startsWith("no-") ? token.name.slice(3) : undefined;
      const negated = positive === undefined ? undefined : options.get(positive);
      if (strict) {
        const option = options.get(token.name);
        const asFlag = negated?.type === "boolean" ? negated : undefined;
        checkUsage(option ? token : { ...token, name: positive ?? token.name }, option ?? asFlag, allowPositionals);
      }
      const isNegated = positive !== undefined && token.value === undefined;
      token.name = isNegated ? positive : token.name;
      const value = token.value ?? !isNegated;
      if (token.name !== "__proto__") {
        values[token.name] = options.get(token.name)?.multiple
          ? [...((values[token.name] as unknown[]) ?? []), value]
          : value;
      }
    }
  }
  for (const [name, option] of options) {
    if (option.default !== undefined) {
      values[name] ??= option.default;
    }
  }
  return config.tokens ? { values, positionals, tokens } : { values, positionals };
}
