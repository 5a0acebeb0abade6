// Finds the exports of a CommonJS module with the lexer that Node.js uses.

// `import` would choose the build that needs WebAssembly.
import lexer = require("cjs-module-lexer");

export function findExports(text: string): { exports: string[]; reexports: string[] } {
  try {
    return lexer.parse(text);
  } catch {
    // Node.js gives such a module no named exports, and leaves the error to the engine.
    return { exports: [], reexports: [] };
  }
}
