// The scripts that have been loaded, and the way from a position in one to a place in its source.

import { LEAST_UPPER_BOUND, originalPositionFor, TraceMap, type SourceMapInput } from "@jridgewell/trace-mapping";

import { code } from "./code";
import { engine, Role, type Position } from "./engine";

export interface Script {
  role: Role;
  /** The text as it was compiled, with its wrapper. */
  text(): string;
  /** The length of the wrapper in front of the first line. */
  wrapperLength: number;
  /** The script's source map, and the path that the map's sources are relative to. */
  sourceMap?(): { json: string; path: string } | undefined;
}

const scripts = new Map<string, Script>();
const sourceMaps = new Map<string, TraceMap | undefined>();

export function registerScript(name: string, script: Script): void {
  scripts.set(name, script);
  sourceMaps.delete(name);
  if (script.role !== Role.Library) {
    engine.setRole(name, script.role);
  }
}

export function roleOfScript(name: string): Role {
  return scripts.get(name)?.role ?? Role.Library;
}

export function scriptText(name: string): string {
  // The engine has started the first script itself, with this wrapper.
  return scripts.get(name)?.text() ?? `(function (module, natives) {${code.read("/.wardian/lib/boot.js")}\n})`;
}

export function originalPosition([name, line, column]: Position): Position {
  const script = scripts.get(name);
  if (script && line === 1) {
    column = Math.max(column - script.wrapperLength, 1);
  }
  const map = script && sourceMapOf(name, script);
  if (!map) {
    return [name, line, column];
  }
  const wanted = { line: Math.max(line, 1), column: Math.max(column - 1, 0) };
  const before = originalPositionFor(map, wanted);
  const found = before.source === null ? originalPositionFor(map, { ...wanted, bias: LEAST_UPPER_BOUND }) : before;
  // A helper that the compiler has added is on no line of the source.
  return found.source === null ? [name, 0, 0] : [found.source, found.line, found.column + 1];
}

function sourceMapOf(name: string, script: Script): TraceMap | undefined {
  if (!sourceMaps.has(name)) {
    sourceMaps.set(name, parseSourceMap(script));
  }
  return sourceMaps.get(name);
}

/** Node.js ignores a map that it cannot read, and so does this. */
function parseSourceMap(script: Script): TraceMap | undefined {
  const found = script.sourceMap?.();
  try {
    return found && new TraceMap(found.json as SourceMapInput, found.path);
  } catch {
    return undefined;
  }
}
