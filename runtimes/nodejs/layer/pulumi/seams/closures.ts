// What stands in for `runtime/closure/v8.js`, through which function serialization asks V8's inspector.

import { engine } from "../../core/engine";
import { originalPosition } from "../../core/scripts";

/** The inspector hands over only primitive values, and the serialized text must be what Node.js gives. */
function primitive(value: unknown): unknown {
  return Object(value) === value ? undefined : value;
}

export const inspector = {
  __esModule: true,

  /** Lines and columns count from 0 here. */
  async getFunctionLocationAsync(target: unknown): Promise<{ file: string; line: number; column: number }> {
    const position = engine.describeCode(target)?.position;
    const [file, line, column] = position ? originalPosition(position) : ["", 1, 1];
    return { file, line: line - 1, column: column - 1 };
  },

  async lookupCapturedVariableValueAsync(target: unknown, name: string, isRequired: boolean): Promise<unknown> {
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
