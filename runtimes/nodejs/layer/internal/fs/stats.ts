// `Stats` and `Dirent`.

import { S_IFBLK, S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK, S_IFMT, S_IFREG, S_IFSOCK } from "./constants";
import type { Ownership, RawStats } from "./natives";

const KIND = Symbol("type");

/** WASI knows of no devices or blocks. These are the values of an ordinary Linux file system. */
const DEVICE = 1;
const BLOCK_BYTES = 4096;
const SECTOR_BYTES = 512;

const TIMES = ["atime", "mtime", "ctime", "birthtime"];

abstract class Entry {
  abstract _hasKind(kind: number): boolean;

  isFile(): boolean {
    return this._hasKind(S_IFREG);
  }
  isDirectory(): boolean {
    return this._hasKind(S_IFDIR);
  }
  isSymbolicLink(): boolean {
    return this._hasKind(S_IFLNK);
  }
  isBlockDevice(): boolean {
    return this._hasKind(S_IFBLK);
  }
  isCharacterDevice(): boolean {
    return this._hasKind(S_IFCHR);
  }
  isFIFO(): boolean {
    return this._hasKind(S_IFIFO);
  }
  isSocket(): boolean {
    return this._hasKind(S_IFSOCK);
  }
}

export class Dirent extends Entry {
  name: string | Buffer;
  parentPath: string;
  [KIND]: number;

  constructor(name: string | Buffer, kind: number, parentPath: string) {
    super();
    this.name = name;
    this.parentPath = parentPath;
    this[KIND] = kind;
  }

  _hasKind(kind: number): boolean {
    return this[KIND] === kind;
  }
}

abstract class StatsBase extends Entry {
  declare mode: number;

  _hasKind(kind: number): boolean {
    return (Number(this.mode) & S_IFMT) === kind;
  }
}

for (const name of TIMES) {
  Object.defineProperty(StatsBase.prototype, name, {
    enumerable: true,
    configurable: true,
    get() {
      return (this[name] = new Date(Math.round(Number(this[`${name}Ms`]))));
    },
    set(value) {
      Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    },
  });
}

export class Stats extends StatsBase {}

class BigIntStats extends StatsBase {}

export function makeStats(
  [kind, nlink, ino, size, ...times]: RawStats,
  [permissions, uid, gid]: Ownership,
  isBigInt: boolean | undefined,
): import("node:fs").Stats {
  const blocks = kind === S_IFLNK ? 0 : Math.ceil(size / BLOCK_BYTES) * (BLOCK_BYTES / SECTOR_BYTES);
  const fields = {
    dev: DEVICE,
    mode: kind | permissions,
    nlink,
    uid,
    gid,
    rdev: 0,
    blksize: BLOCK_BYTES,
    ino,
    size,
    blocks,
  };
  const stats = Object.assign(isBigInt ? new BigIntStats() : new Stats(), fields) as unknown as Record<string, unknown>;
  // The time of birth is that of the last change, as it is on any file system that does not keep it.
  const moments = [0, 2, 4, 4].map((index) => times.slice(index, index + 2) as [number, number]);
  if (isBigInt) {
    for (const [name, value] of Object.entries(fields)) {
      stats[name] = BigInt(value);
    }
    const exact = moments.map(([seconds, nanoseconds]) => BigInt(seconds) * 1_000_000_000n + BigInt(nanoseconds));
    exact.forEach((time, index) => (stats[`${TIMES[index]}Ms`] = time / 1_000_000n));
    exact.forEach((time, index) => (stats[`${TIMES[index]}Ns`] = time));
  } else {
    moments.forEach(
      ([seconds, nanoseconds], index) => (stats[`${TIMES[index]}Ms`] = seconds * 1e3 + nanoseconds / 1e6),
    );
  }
  return stats as unknown as import("node:fs").Stats;
}
