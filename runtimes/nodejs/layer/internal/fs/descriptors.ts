// The functions that take a file descriptor.

import { host, unsupported } from "#core";
import { checkData, checkInteger } from "#internal/argument-checks";
import { bytesOf } from "#internal/encodings";
import { invalidType, outOfRange } from "#internal/validate";

import { checkFlags, checkMode, checkPath, checkTime, type Options } from "./arguments";
import { constants, S_IFDIR, S_IFIFO, S_IFMT } from "./constants";
import { absolute, files, probe, systemCall, type Ownership } from "./natives";
import { ownershipOf, setInitialPermissions, setPermissions } from "./permissions";
import { makeStats } from "./stats";

interface OpenFile {
  path: string;
  flags: number;
  /** The last known ownership, which `fstat` gives once the file has been renamed or removed. */
  ownership: Ownership | undefined;
}

interface Range {
  offset?: number;
  length?: number;
  position?: number | bigint | null;
}

const { O_APPEND, O_CREAT, O_DIRECTORY, O_RDONLY, O_WRONLY } = constants;
const ACCESS_MODE = 3;

const openFiles = new Map<number, OpenFile>();

function isStandard(descriptor: unknown): descriptor is 0 | 1 | 2 {
  return descriptor === 0 || descriptor === 1 || descriptor === 2;
}

function withOpenFile<Result>(syscall: string, descriptor: number, body: (file: OpenFile) => Result): Result {
  const file = openFiles.get(checkInteger("fd", descriptor, 0, 2 ** 31 - 1));
  return systemCall(syscall, [], () => {
    if (!file) {
      throw isStandard(descriptor) ? "EINVAL" : "EBADF";
    }
    return body(file);
  });
}

/** WASI's libc has other errors than Linux for reading what cannot be read. */
export function withReadable<Result>(descriptor: number, body: () => Result): Result {
  return withOpenFile("read", descriptor, ({ flags }) => {
    if ((flags & ACCESS_MODE) === O_WRONLY) {
      throw "EBADF";
    }
    try {
      return body();
    } catch (error) {
      throw files.statOpen(descriptor)[0] === S_IFDIR ? "EISDIR" : error;
    }
  });
}

/** Opens a file that no caller will ask the ownership of. */
export function openBriefly(path: unknown, flags: unknown, mode: unknown): number {
  const name = checkPath(path);
  const bits = checkFlags(flags);
  const permissions = checkMode(mode ?? 0o666) & ~S_IFMT;
  return systemCall("open", [name], () => {
    const target = absolute(name);
    if (bits & O_DIRECTORY && files.stat(target, true)[0] !== S_IFDIR) {
      throw "ENOTDIR";
    }
    const needsMode = bits & O_CREAT && permissions !== 0o666 && !probe(() => files.stat(target, true));
    const descriptor = files.open(target, bits);
    try {
      if (needsMode) {
        setInitialPermissions(target, permissions);
      }
    } catch (error) {
      files.close(descriptor);
      throw error;
    }
    openFiles.set(descriptor, { path: target, flags: bits, ownership: undefined });
    return descriptor;
  });
}

export function open(path: unknown, flags?: unknown, mode?: unknown): number {
  const descriptor = openBriefly(path, flags, mode);
  const file = openFiles.get(descriptor) as OpenFile;
  file.ownership = files.ownership(file.path, true);
  return descriptor;
}

export function close(descriptor: number): void {
  if (!isStandard(descriptor)) {
    withOpenFile("close", descriptor, () => files.close(descriptor));
    openFiles.delete(descriptor);
  }
}

function checkView(name: string, view: unknown): Uint8Array {
  if (!ArrayBuffer.isView(view)) {
    throw invalidType(name, "an instance of Buffer, TypedArray, or DataView", view);
  }
  return bytesOf(view);
}

function slice(bytes: Uint8Array, range: Range): Uint8Array {
  const offset = checkInteger("offset", range.offset ?? 0);
  const room = bytes.length - offset;
  if (room < 0) {
    throw outOfRange("offset", `<= ${bytes.length}`, offset);
  }
  const length = range.length ?? room;
  if (length < 0 || length > room) {
    throw outOfRange("length", length < 0 ? ">= 0" : `<= ${room}`, length);
  }
  return bytes.subarray(offset, offset + length);
}

function rangeOf([offset, length, position]: unknown[]): Range {
  return (typeof offset === "object" && offset !== null ? offset : { offset, length, position }) as Range;
}

function positionOf(position: unknown): number | undefined {
  const isGiven = (typeof position === "number" || typeof position === "bigint") && position >= 0;
  return isGiven ? checkInteger("position", Number(position)) : undefined;
}

export function read(descriptor: number, buffer: unknown, ...rest: unknown[]): number {
  const range = rangeOf(rest);
  const target = slice(checkView("buffer", buffer), range);
  const position = positionOf(range.position);
  // Pulumi gives a program no input.
  return descriptor === 0 ? 0 : withReadable(descriptor, () => files.read(descriptor, target, position));
}

export function write(descriptor: number, data: unknown, ...rest: unknown[]): number {
  if (typeof data === "string") {
    return writeData(descriptor, checkData("buffer", data, rest[1] as string), positionOf(rest[0]));
  }
  const range = rangeOf(rest);
  return writeData(descriptor, slice(checkData("buffer", data) as Uint8Array, range), positionOf(range.position));
}

export function writeData(descriptor: number, data: string | Uint8Array, position?: number): number {
  if (descriptor === 1 || descriptor === 2) {
    host.write(descriptor, data);
    return Buffer.byteLength(data);
  }
  return withOpenFile("write", descriptor, ({ flags }) => {
    if ((flags & ACCESS_MODE) === O_RDONLY) {
      throw "EBADF";
    }
    return files.write(descriptor, data, flags & O_APPEND ? undefined : position);
  });
}

function vectored(transfer: typeof read): (descriptor: number, buffers: unknown, position?: unknown) => number {
  return (descriptor, buffers, position) => {
    if (!Array.isArray(buffers) || !buffers.every((buffer) => ArrayBuffer.isView(buffer))) {
      throw invalidType("buffers", "an ArrayBufferView[]", buffers);
    }
    const start = positionOf(position);
    let total = 0;
    for (const buffer of buffers) {
      total += transfer(descriptor, buffer, { position: start === undefined ? null : start + total });
    }
    return total;
  };
}

export const readv = vectored(read);
export const writev = vectored(write);

/** Whether the path that a file was opened by still leads to it. */
function hasItsName(descriptor: number, file: OpenFile): boolean {
  return probe(() => files.stat(file.path, true))?.[2] === files.statOpen(descriptor)[2];
}

export function fstat(descriptor: number, options?: Options): import("node:fs").Stats {
  if (isStandard(descriptor)) {
    return makeStats([S_IFIFO, 1, descriptor, 0, 0, 0, 0, 0, 0, 0], [0o600, 0, 0], options?.bigint);
  }
  return withOpenFile("fstat", descriptor, (file) => {
    if (!file.ownership || hasItsName(descriptor, file)) {
      file.ownership = ownershipOf(file.path, true);
    }
    return makeStats(files.statOpen(descriptor), file.ownership, options?.bigint);
  });
}

export function fchmod(descriptor: number, mode: unknown): void {
  const permissions = checkMode(mode);
  withOpenFile("fchmod", descriptor, (file) => {
    if (!hasItsName(descriptor, file)) {
      throw unsupported("`fs.fchmod` on a file that has been renamed or removed");
    }
    setPermissions(file.path, permissions);
    file.ownership = ownershipOf(file.path, true);
  });
}

export function ftruncate(descriptor: number, length: unknown = 0): void {
  const size = Math.max(0, checkInteger("len", length, Number.MIN_SAFE_INTEGER));
  withOpenFile("ftruncate", descriptor, ({ flags }) => {
    if ((flags & ACCESS_MODE) === O_RDONLY) {
      throw "EINVAL";
    }
    files.truncate(descriptor, size);
  });
}

export function fsync(descriptor: number): void {
  withOpenFile("fsync", descriptor, () => files.sync(descriptor));
}

export function fdatasync(descriptor: number): void {
  withOpenFile("fdatasync", descriptor, () => files.sync(descriptor));
}

export function futimes(descriptor: number, atime: unknown, mtime: unknown): void {
  const accessed = checkTime(atime, "atime");
  const modified = checkTime(mtime, "mtime");
  withOpenFile("futime", descriptor, () => files.setTimesOpen(descriptor, accessed, modified));
}
