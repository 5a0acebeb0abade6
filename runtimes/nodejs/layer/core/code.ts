// The program's code and the host's cache. They are in `engine/src/natives/code.rs`.

import { nativeGroup } from "./natives";

export interface Entry {
  kind: "file" | "directory" | "withheld";
  realPath: string;
}

interface Code {
  find(path: string): Entry | undefined;
  read(path: string): string | undefined;
  digest(path: string): string | undefined;
  /** Tries to open a withheld path, which makes the host report the denial. */
  isDenied(path: string): boolean;
  loadCached(key: string): string | undefined;
  storeCached(key: string, value: string): void;
  /** `version` must differ whenever the text does. `text` is called only if the cache lacks that version. */
  runScript(name: string, version: string, text: () => string): unknown;
  declareModule(name: string, version: string, text: () => string): void;
}

export const code = nativeGroup<Code>("code");

/** The result of `compute`, which is kept as JSON in the host's cache. */
export function cached<Result>(key: string, compute: () => Result): Result {
  const stored = code.loadCached(key);
  if (stored !== undefined) {
    return JSON.parse(stored) as Result;
  }
  const result = compute();
  code.storeCached(key, JSON.stringify(result));
  return result;
}
