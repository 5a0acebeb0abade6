// The functions that list, make and remove directories.

import { builtin, nativeGroup } from "#core";
import { fileError } from "#internal/system-errors";

import { checkMode, checkOptions, checkPath, encodeName, type Options } from "./arguments";
import { S_IFDIR, S_IFLNK } from "./constants";
import { absolute, files, systemCall } from "./natives";
import { kindOf, lstat, onPath, unlink } from "./paths";
import { setInitialPermissions } from "./permissions";
import { Dirent } from "./stats";

type Listing = (string | Buffer | Dirent)[];

const NAME_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

function join(...parts: string[]): string {
  return (builtin("path") as unknown as typeof import("node:path")).join(...parts);
}

/** With `recursive`, the promise form of Node's function takes the last directory that it has found, not the first. */
function list(path: unknown, given: unknown, isPromiseForm: boolean): Listing {
  const options = checkOptions(given);
  const pending = [{ folder: checkPath(path), prefix: "" }];
  const followsSymlinks = !(isPromiseForm && options.withFileTypes);
  const listing: Listing = [];
  for (let next; (next = isPromiseForm ? pending.pop() : pending.shift());) {
    const { folder, prefix } = next;
    for (const [name, kind] of onPath("scandir", folder, files.list)) {
      listing.push(
        options.withFileTypes
          ? new Dirent(encodeName(name, options), kind, folder)
          : encodeName(prefix + name, options),
      );
      if (!options.recursive) {
        continue;
      }
      if (kind === S_IFDIR || (kind === S_IFLNK && followsSymlinks && kindOf(`${folder}/${name}`, true) === S_IFDIR)) {
        pending.push({ folder: join(folder, name), prefix: `${prefix}${name}/` });
      }
    }
  }
  return listing;
}

export function readdir(path: unknown, options?: unknown): Listing {
  return list(path, options, false);
}

export function readdirForPromise(path: unknown, options?: unknown): Listing {
  return list(path, options, true);
}

function make(path: string, mode: number): void {
  files.makeDirectory(absolute(path));
  if (mode !== 0o777) {
    setInitialPermissions(absolute(path), mode);
  }
}

/** Returns the first directory that it has made. */
function makeWithParents(path: string, mode: number): string | undefined {
  try {
    make(path, mode);
    return path;
  } catch (error) {
    const parent = path.replace(/\/*[^/]+\/*$/, "");
    if (error === "ENOENT" && parent !== "" && parent !== path) {
      const first = makeWithParents(parent, mode);
      if (kindOf(path, true) !== S_IFDIR) {
        make(path, mode);
      }
      return first ?? path;
    }
    if (error === "EEXIST" && kindOf(path, true) === S_IFDIR) {
      return undefined;
    }
    throw error;
  }
}

export function mkdir(path: unknown, given?: unknown): string | undefined {
  const name = checkPath(path);
  const options = (typeof given === "object" ? given : { mode: given }) as Options | null;
  const mode = checkMode(options?.mode ?? 0o777);
  return systemCall("mkdir", [name], () => (options?.recursive ? makeWithParents(name, mode) : void make(name, mode)));
}

export function mkdtemp(prefix: unknown, options?: unknown): string | Buffer {
  const start = checkPath(prefix, "prefix");
  const random = new Uint8Array(6);
  nativeGroup<{ fillRandom(target: Uint8Array): void }>("crypto").fillRandom(random);
  const path = start + Array.from(random, (byte) => NAME_LETTERS[byte % NAME_LETTERS.length]).join("");
  systemCall("mkdtemp", [`${start}XXXXXX`], () => make(path, 0o700));
  return encodeName(path, checkOptions(options));
}

export function rmdir(path: unknown, options?: Options): void {
  if (options?.recursive && lstat(path)?.isDirectory()) {
    removeTree(checkPath(path));
  } else {
    onPath("rmdir", path, files.removeDirectory);
  }
}

function removeTree(path: string): void {
  for (const [name, kind] of onPath("scandir", path, files.list)) {
    if (kind === S_IFDIR) {
      removeTree(`${path}/${name}`);
    } else {
      unlink(`${path}/${name}`);
    }
  }
  rmdir(path);
}

export function rm(path: unknown, options?: Options): void {
  const name = checkPath(path);
  const stats = lstat(name, { throwIfNoEntry: !options?.force });
  if (!stats) {
    return;
  }
  if (!stats.isDirectory()) {
    unlink(name);
  } else if (options?.recursive) {
    removeTree(name);
  } else {
    throw fileError("ERR_FS_EISDIR", "Path is a directory", "rm", "EISDIR", "is a directory", name);
  }
}
