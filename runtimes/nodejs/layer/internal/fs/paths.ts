// The functions that describe or change what a path names.

import { unsupported } from "#core";
import { checkInteger } from "#internal/argument-checks";

import { checkMode, checkOptions, checkPath, checkTime, encodeName, type Options } from "./arguments";
import { S_IFDIR, S_IFLNK } from "./constants";
import { absolute, files, probe, systemCall } from "./natives";
import { ownershipOf, setPermissions } from "./permissions";
import { makeStats } from "./stats";

type Stats = import("node:fs").Stats;

const MAX_SYMLINKS = 40;

/** Makes a system call on one path. `body` gets it as an absolute path. */
export function onPath<Result>(syscall: string, path: unknown, body: (target: string) => Result): Result {
  const name = checkPath(path);
  return systemCall(syscall, [name], () => body(absolute(name)));
}

function describe(syscall: string, path: unknown, follow: boolean, options: Options | undefined): Stats | undefined {
  return onPath(syscall, path, (target) => {
    try {
      return makeStats(files.stat(target, follow), ownershipOf(target, follow), options?.bigint);
    } catch (error) {
      if (options?.throwIfNoEntry === false && (error === "ENOENT" || error === "ENOTDIR")) {
        return undefined;
      }
      throw error;
    }
  });
}

export function stat(path: unknown, options?: Options): Stats | undefined {
  return describe("stat", path, true, options);
}

export function lstat(path: unknown, options?: Options): Stats | undefined {
  return describe("lstat", path, false, options);
}

/** A value of `S_IFMT`, or `undefined` if nothing can be found there. */
export function kindOf(path: string, follow: boolean): number | undefined {
  return probe(() => files.stat(absolute(path), follow)[0]);
}

export function exists(path: unknown): boolean {
  let name: string;
  try {
    name = checkPath(path);
  } catch {
    return false;
  }
  return kindOf(name, true) !== undefined;
}

/** It goes by the permission bits of any class of user, since the program has no user of its own. */
export function access(path: unknown, mode?: unknown): void {
  const wanted = checkInteger("mode", mode ?? 0, 0, 7);
  onPath("access", path, (target) => {
    files.stat(target, true);
    const [bits] = wanted === 0 ? [0] : ownershipOf(target, true);
    if (wanted & ~(bits | (bits >> 3) | (bits >> 6))) {
      throw "EACCES";
    }
  });
}

export function chmod(path: unknown, mode: unknown): void {
  const permissions = checkMode(mode);
  onPath("chmod", path, (target) => setPermissions(target, permissions));
}

function timesSetter(syscall: string, follow: boolean): (path: unknown, atime: unknown, mtime: unknown) => void {
  return (path, atime, mtime) => {
    const accessed = checkTime(atime);
    const modified = checkTime(mtime);
    onPath(syscall, path, (target) => files.setTimes(target, follow, accessed, modified));
  };
}

export const utimes = timesSetter("utime", true);
export const lutimes = timesSetter("lutime", false);

export function readlink(path: unknown, options?: unknown): string | Buffer {
  return encodeName(onPath("readlink", path, files.readLink), checkOptions(options));
}

export function unlink(path: unknown): void {
  onPath("unlink", path, files.removeFile);
}

export function rename(oldPath: unknown, newPath: unknown): void {
  const from = checkPath(oldPath, "oldPath");
  const to = checkPath(newPath, "newPath");
  systemCall("rename", [from, to], () => files.rename(absolute(from), absolute(to)));
}

export function link(existingPath: unknown, newPath: unknown): void {
  const from = checkPath(existingPath, "existingPath");
  const to = checkPath(newPath, "newPath");
  systemCall("link", [from, to], () => files.link(absolute(from), absolute(to)));
}

export function symlink(): never {
  throw unsupported("making a symlink", "copy the file instead");
}

function reversedNames(path: string): string[] {
  return path
    .split("/")
    .filter((name) => name !== "" && name !== ".")
    .reverse();
}

/** Follows every symlink in an absolute path. `kindAt` looks at one name, and may throw. */
function walk(path: string, kindAt: (path: string) => number): string {
  const remaining = reversedNames(path);
  let real = "";
  let symlinks = 0;
  for (let name; (name = remaining.pop()) !== undefined;) {
    if (name === "..") {
      real = real.slice(0, Math.max(0, real.lastIndexOf("/")));
      continue;
    }
    const next = `${real}/${name}`;
    const kind = kindAt(next);
    if (kind !== S_IFLNK) {
      if (kind !== S_IFDIR && remaining.at(-1) === "..") {
        throw "ENOTDIR";
      }
      real = next;
      continue;
    }
    if (++symlinks > MAX_SYMLINKS) {
      throw "ELOOP";
    }
    const target = files.readLink(next);
    remaining.push(...reversedNames(target));
    real = target.startsWith("/") ? "" : real;
  }
  return real || "/";
}

/** `realpath(3)`, which is also what `fs/promises` has. */
export function nativeRealpath(path: unknown, options?: unknown): string | Buffer {
  const real = onPath("realpath", path, (target) => {
    // Asking for the whole path first makes a denial name it, and not one of its folders.
    files.stat(target, true);
    return walk(target, (step) => files.stat(step, false)[0]);
  });
  return encodeName(real, checkOptions(options));
}

/** Unlike the native one, it takes `..` out before it looks at the disk, and its error names the step that failed. */
export function realpath(path: unknown, options?: unknown): string | Buffer {
  const normalized = walk(absolute(checkPath(path) || "."), () => S_IFDIR);
  const real = systemCall("stat", [normalized], () => {
    if (probe(() => files.stat(normalized, true)) === undefined && kindOf(normalized, false) === S_IFLNK) {
      files.stat(normalized, true);
    }
    return walk(normalized, (step) => systemCall("lstat", [step], () => files.stat(step, false)[0]));
  });
  return encodeName(real, checkOptions(options));
}
