// The files that code is loaded from.

import { code, type Entry } from "../core/code";
import { codedError } from "../core/errors";
import { markPosition } from "../core/sites";

/** Only what exists is remembered, since a program may write a file and then load it. */
const entries = new Map<string, Entry>();

export function find(path: string): Entry | undefined {
  let entry = entries.get(path);
  if (!entry) {
    entry = code.find(path);
    if (entry) {
      entries.set(path, entry);
    }
  }
  return entry;
}

/** The real path of a file, or `undefined` if there is no file that the program may read. */
export function fileAt(path: string): string | undefined {
  const entry = find(path);
  return entry?.kind === "file" ? entry.realPath : undefined;
}

export function directoryAt(path: string): string | undefined {
  const entry = find(path);
  return entry?.kind === "directory" ? entry.realPath : undefined;
}

/** Throws if the host withholds one of these paths, and has it report the denial. */
export function requireReadable(paths: string[]): void {
  const withheld = paths.find((path) => find(path)?.kind === "withheld");
  if (withheld !== undefined) {
    markPosition();
    if (code.isDenied(withheld)) {
      throw codedError("EACCES", `EACCES: permission denied, open '${withheld}'`);
    }
  }
}

function unreadable(path: string): never {
  throw codedError("ENOENT", `ENOENT: no such file or directory, open '${path}'`);
}

export function readText(path: string): string {
  return code.read(path) ?? unreadable(path);
}

export function digestOf(path: string): string {
  return code.digest(path) ?? unreadable(path);
}

export function readJson(path: string): unknown {
  const text = readText(path).replace(/^\uFEFF/, "");
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`${path}: ${(error as Error).message}`, { cause: error });
  }
}
