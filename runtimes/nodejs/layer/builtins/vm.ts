// Only what runs in the program's own context. The sandbox has no others.

import { unsupported } from "#core";

/** The engine calls this an indirect `eval`, which sees no local variable. */
const evaluate = eval;

const missing = (name: string) => (): never => {
  throw unsupported(`\`vm.${name}\``);
};

class Script {
  readonly #text: string;

  constructor(text: string) {
    this.#text = String(text);
  }

  runInThisContext(): unknown {
    return evaluate(this.#text);
  }

  runInContext = missing("Script.runInContext");
  runInNewContext = missing("Script.runInNewContext");
  createCachedData = missing("Script.createCachedData");
}

function compileFunction(body: string, parameters: string[] = [], options: Record<string, unknown> = {}): unknown {
  if (options.parsingContext || options.contextExtensions) {
    missing("compileFunction` with a `context")();
  }
  return evaluate(`(function (${parameters.join(", ")}) {\n${body}\n})`);
}

export default {
  Script,
  createContext: missing("createContext"),
  createScript: (text: string): Script => new Script(text),
  runInContext: missing("runInContext"),
  runInNewContext: missing("runInNewContext"),
  runInThisContext: (text: string): unknown => new Script(text).runInThisContext(),
  isContext: (): boolean => false,
  compileFunction,
  measureMemory: missing("measureMemory"),
  constants: {},
};
