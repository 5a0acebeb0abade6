// What stands in for `runtime/closure/v8.js`, through which function serialization asks V8's inspector.

import { engine } from "../../core/engine";
import { unsupported } from "../../core/errors";
import { originalPosition } from "../../core/scripts";
import { loadGlobals } from "../../globals";
import { wrapIfPresent, type Exports } from "./wrap";

/** The serializer walks the globals, which must then be as they are in Node.js. */
export function loadGlobalsFirst(exports: Exports): void {
  wrapIfPresent(exports, "createClosureInfoAsync", (original) => (...args) => {
    loadGlobals();
    return original(...args);
  });
}

/** The inspector hands over only primitive values, and the serialized text must be what Node.js gives. */
function primitive(value: unknown): unknown {
  return Object(value) === value ? undefined : value;
}

/** The layer's functions are not Node's own, and their variables hold the engine's natives. */
function refuseBuiltin(target: unknown): void {
  const [script] = engine.describeCode(target)?.position ?? [];
  if (script?.startsWith("node:")) {
    const what = `serializing the built-in function \`${(target as () => void).name}\` apart from its module`;
    throw unsupported(what, "use it through its module, as in `path.join(..)`, or import it inside the function");
  }
}

export const inspector = {
  __esModule: true,

  /** Lines and columns count from 0 here. */
  async getFunctionLocationAsync(target: unknown): Promise<{ file: string; line: number; column: number }> {
    refuseBuiltin(target);
    const position = engine.describeCode(target)?.position;
    const [file, line, column] = position ? originalPosition(position) : ["", 1, 1];
    return { file, line: line - 1, column: column - 1 };
  },

  async lookupCapturedVariableValueAsync(target: unknown, name: string, isRequired: boolean): Promise<unknown> {
    refuseBuiltin(target);
    const scope = [engine.capturedVariables(target), globalThis].find((variables) => name in variables);
    if (!scope && isRequired) {
      throw new Error(`Unexpected missing variable in closure environment: ${name}`);
    }
    return (scope as Record<string, unknown> | undefined)?.[name];
  },

  async getBoundFunction(bound: unknown): Promise<object> {
    const parts = engine.boundParts(bound);
    if (!parts) {
      throw new Error("function is not a bound function");
    }
    const [target, self, ...args] = parts;
    return {
      targetFunctionText: Function.prototype.toString.call(target),
      boundThisValue: primitive(self),
      boundArgsValues: args.map(primitive),
    };
  },
};

export const inspectorHooks = {
  __esModule: true,
  isInitializedAsync: async (): Promise<void> => undefined,
};
