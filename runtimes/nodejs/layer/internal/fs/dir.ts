// `opendir`. The entries come in the order of `readdir`, where Node has the file system's own.

import { codedError } from "#core";

import { checkOptions, checkPath } from "./arguments";
import { readdir } from "./directories";
import { later, withCallback } from "./forms";
import { files } from "./natives";
import { onPath } from "./paths";
import type { Dirent } from "./stats";

export class Dir {
  readonly #path: string;
  /** `undefined` once it is closed. */
  #entries: Iterator<Dirent> | undefined;

  constructor(path: string, entries: Dirent[]) {
    this.#path = path;
    this.#entries = entries.values();
  }

  get path(): string {
    return this.#path;
  }

  #open(): Iterator<Dirent> {
    if (!this.#entries) {
      throw codedError("ERR_DIR_CLOSED", "Directory handle was closed");
    }
    return this.#entries;
  }

  readSync(): Dirent | null {
    return this.#open().next().value ?? null;
  }

  closeSync(): void {
    this.#open();
    this.#entries = undefined;
  }

  read(callback?: unknown): Promise<Dirent | null> | void {
    return callback ? withCallback(() => this.readSync())(callback) : later(() => this.readSync());
  }

  close(callback?: unknown): Promise<void> | void {
    return callback ? withCallback(() => this.closeSync())(callback) : later(() => this.closeSync());
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let entry; (entry = await this.read());) {
        yield entry;
      }
    } finally {
      await this.close();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    this.#entries = undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#entries = undefined;
  }
}

export function opendir(path: unknown, options?: unknown): Dir {
  onPath("opendir", path, files.list);
  return new Dir(checkPath(path), readdir(path, { ...checkOptions(options), withFileTypes: true }) as Dirent[]);
}
