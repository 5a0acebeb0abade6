// The function around a CommonJS module. It starts on the module's first line, so that no line number changes.

export const WRAPPER = "(function (exports, require, module, __filename, __dirname) { ";

export type ModuleBody = (
  this: unknown,
  exports: unknown,
  require: unknown,
  module: unknown,
  filename: string,
  directory: string,
) => unknown;

export function wrap(source: string): string {
  return `${WRAPPER}${source.replace(/^\uFEFF/, "").replace(/^#!/, "//")}\n})`;
}
