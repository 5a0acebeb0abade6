// The parts of `vm` that run code in the program's own context. The sandbox has no other contexts.

import { unsupported } from "#core";
import { refusal } from "#internal/placeholders";

/** The engine calls this an indirect `eval`, which sees no local variable. */
const evaluate = eval;

class Script {
  readonly #text: string;

  constructor(text: string) {
    this.#text = String(text);
  }

  runInThisContext(): unknown {
    return evaluate(this.#text);
  }

  runInContext = refusal("vm.Script.runInContext");
  runInNewContext = refusal("vm.Script.runInNewContext");
  createCachedData = refusal("vm.Script.createCachedData");
}

function compileFunction(body: string, parameters: string[] = [], options: Record<string, unknown> = {}): unknown {
  if (options.parsingContext || options.contextExtensions) {
    throw unsupported("`vm.compileFunction` with a `context`");
  }
  return evaluate(`(function (${parameters.join(", ")}) {\n${body}\n})`);
}

export default {
  Script,
  createContext: refusal("vm.createContext"),
  createScript: (text: string): Script => new Script(text),
  runInContext: refusal("vm.runInContext"),
  runInNewContext: refusal("vm.runInNewContext"),
  runInThisContext: (text: string): unknown => new Script(text).runInThisContext(),
  isContext: (): boolean => false,
  compileFunction,
  measureMemory: refusal("vm.measureMemory"),
  constants: {},
};
