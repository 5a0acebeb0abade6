// The natives in `engine/src/natives/files.rs`. Their paths are absolute. One that fails throws the error's name.

import { markPosition, nativeGroup } from "#core";
import { systemError } from "#internal/system-errors";

/** The kind is a value of `S_IFMT`. The times of access, modification and change follow, as seconds and nanoseconds. */
export type RawStats = [kind: number, links: number, identity: number, size: number, ...times: number[]];

export type Ownership = [permissions: number, user: number, group: number];

interface Files {
  /** The flags have Linux's values. */
  open(path: string, flags: number): number;
  close(descriptor: number): void;
  /** Without a position, it reads from the file's own and moves that. */
  read(descriptor: number, target: Uint8Array, position: number | undefined): number;
  /** The rest of the file, as UTF-8. */
  readText(descriptor: number): string;
  write(descriptor: number, data: string | Uint8Array, position: number | undefined): number;
  truncate(descriptor: number, size: number): void;
  sync(descriptor: number): void;
  statOpen(descriptor: number): RawStats;
  setTimesOpen(descriptor: number, accessed: number, modified: number): void;
  stat(path: string, follow: boolean): RawStats;
  ownership(path: string, follow: boolean): Ownership | undefined;
  setPermissions(path: string, permissions: number): void;
  /** The times are in seconds. */
  setTimes(path: string, follow: boolean, accessed: number, modified: number): void;
  /** Sorted by the names' bytes, as libuv sorts them. */
  list(path: string): [name: string, kind: number][];
  readLink(path: string): string;
  makeDirectory(path: string): void;
  removeDirectory(path: string): void;
  removeFile(path: string): void;
  rename(from: string, to: string): void;
  link(from: string, to: string): void;
}

export const files = nativeGroup<Files>("files");

/** Runs natives, and turns the name that one throws into Node's error for that system call. */
export function systemCall<Result>(syscall: string, paths: string[], body: () => Result): Result {
  markPosition();
  try {
    return body();
  } catch (error) {
    throw typeof error === "string" ? systemError(error, syscall, paths[0], paths[1]) : error;
  }
}

/** Runs natives, and returns `undefined` if one fails. */
export function probe<Result>(body: () => Result): Result | undefined {
  markPosition();
  try {
    return body();
  } catch (error) {
    if (typeof error !== "string") {
      throw error;
    }
    return undefined;
  }
}

/** Nothing is normalized, since `..` after a symlink is for the host to resolve. */
export function absolute(path: string): string {
  if (path === "") {
    throw "ENOENT";
  }
  return path.startsWith("/") ? path : `${process.cwd()}/${path}`;
}
