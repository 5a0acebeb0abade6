// `fs.glob`. A program may hash the matches in their order, so it is Node's: a folder's own matches come first, and
// then its subfolders, the last one first.

import { basename, dirname, join, resolve } from "node:path";

import { GLOBSTAR, Minimatch, type ParseReturnFiltered as Part } from "minimatch";

import { unsupported } from "#core";
import { checkString } from "#internal/argument-checks";
import { checkPath, Dirent, kindOf, readdir, constants } from "#internal/fs";

interface GlobOptions {
  cwd?: unknown;
  exclude?: string[] | ((entry: string | Dirent) => boolean);
  withFileTypes?: boolean;
  followSymlinks?: boolean;
}

/** One pattern, and the indexes of its parts that may match a name in some folder. */
interface PatternState {
  parts: Part[];
  indexes: Set<number>;
}

const { S_IFDIR } = constants;

function compile(pattern: string): Minimatch {
  const nocase = process.platform === "darwin";
  return new Minimatch(pattern, {
    nocase,
    nocaseMagicOnly: true,
    nocomment: true,
    nonegate: true,
    optimizationLevel: 2,
    platform: "linux",
    windowsPathsNoEscape: true,
  });
}

function matches(part: Part | undefined, name: string): boolean {
  return part === GLOBSTAR || (typeof part === "string" ? part === name : (part?.test(name) ?? false));
}

class Search {
  readonly found = new Set<string>();
  readonly #root: string;
  readonly #options: GlobOptions;
  readonly #excluded: Minimatch[];
  /** The folders that the one being read leads to. */
  #next = new Map<string, PatternState[]>();

  constructor(options: GlobOptions) {
    this.#options = options;
    this.#root = checkPath(options.cwd ?? ".");
    const patterns = Array.isArray(options.exclude) ? options.exclude : [];
    this.#excluded = patterns.map((pattern) => compile(resolve(this.#root, pattern)));
  }

  run(patterns: Part[][]): void {
    const pending: [string, PatternState[]][] = [[".", patterns.map((parts) => ({ parts, indexes: new Set([0]) }))]];
    for (let item; (item = pending.pop());) {
      for (const state of item[1]) {
        this.#visit(item[0], state);
      }
      pending.push(...this.#next);
      this.#next = new Map();
    }
  }

  entry(path: string): Dirent | undefined {
    const whole = resolve(this.#root, path);
    const kind = kindOf(whole, false);
    return kind === undefined
      ? undefined
      : new Dirent(basename(whole), kind, dirname(path.startsWith("/") ? path : join(this.#root, path)));
  }

  #isFolder(path: string): boolean {
    return kindOf(resolve(this.#root, path), true) === S_IFDIR;
  }

  #isExcludedByPattern(path: string): boolean {
    return this.#excluded.some((pattern) => pattern.match(resolve(this.#root, path)));
  }

  /** `exclude` is called with each name that `**` meets, and with the path of each folder that is entered. */
  #isExcludedByFunction(text: string, path: string): boolean {
    const { exclude, withFileTypes } = this.#options;
    return typeof exclude === "function" && exclude(withFileTypes ? (this.entry(path) as Dirent) : text);
  }

  #add(path: string): void {
    if (!this.#isExcludedByPattern(path)) {
      this.found.add(path);
    }
  }

  #enter(path: string, parts: Part[], indexes: Set<number>): void {
    if (
      indexes.size > 0 &&
      !this.#isExcludedByPattern(path) &&
      !this.#isExcludedByPattern(`${path}/.`) &&
      !this.#isExcludedByFunction(path, path)
    ) {
      this.#next.set(path, [...(this.#next.get(path) ?? []), { parts, indexes }]);
    }
  }

  #visit(folder: string, { parts, indexes }: PatternState): void {
    const last = parts.length - 1;
    const [index = 0] = indexes;
    const part = parts[index];
    if (indexes.size === 1 && index < last && typeof part === "string") {
      const path = index === 0 && part === "" ? "/" : join(folder, part);
      if (this.entry(path)) {
        this.#enter(path, parts, new Set([index + 1]));
      }
      return;
    }
    const final = parts[last];
    const endsInFolders = final === "" && parts[last - 1] === GLOBSTAR && indexes.has(last - 1);
    const isFolder = this.#isFolder(folder);
    if (typeof final === "string" && (indexes.has(last) || endsInFolders)) {
      if (isFolder && this.entry(join(folder, final))) {
        this.#add(join(folder, final));
      }
      if (indexes.size === 1 && index === last) {
        return;
      }
    } else if (final === GLOBSTAR && indexes.has(last) && (folder !== "." || parts[0] === "." || last === 0)) {
      this.#add(folder);
    }
    if (!isFolder) {
      return;
    }
    for (const entry of this.#list(folder)) {
      this.#match(join(folder, entry.name as string), entry, { parts, indexes });
    }
  }

  #list(folder: string): Dirent[] {
    try {
      return readdir(resolve(this.#root, folder), { withFileTypes: true }) as Dirent[];
    } catch {
      return [];
    }
  }

  #match(path: string, entry: Dirent, { parts, indexes }: PatternState): void {
    const name = entry.name as string;
    const last = parts.length - 1;
    const onward = new Set<number>();
    for (const index of indexes) {
      if (parts[index] === GLOBSTAR) {
        if ((name.startsWith(".") && !matches(parts[index + 1], name)) || this.#isExcludedByFunction(name, path)) {
          continue;
        }
        if (entry.isDirectory()) {
          onward.add(index);
        } else if (index === last) {
          this.#add(path);
        }
        // Node also tries the next part inside the entry, which is the only way that `**` leads into a symlink.
        if ((entry.isDirectory() || entry.isSymbolicLink()) && (parts[0] === "." || matches(parts[index + 1], name))) {
          onward.add(index + 1);
        }
      }
      const tested = parts[index] === GLOBSTAR ? index + 1 : index;
      if (!matches(parts[tested], name)) {
        continue;
      }
      if (tested === last) {
        this.#add(path);
      } else if (entry.isDirectory() || typeof parts[index] === "string") {
        onward.add(tested + 1);
      }
    }
    this.#enter(path, parts, onward);
  }
}

export function glob(pattern: unknown, given: unknown): (string | Dirent | undefined)[] {
  const options = (given ?? {}) as GlobOptions;
  const patterns = [pattern].flat().flatMap((text) => compile(checkString("patterns", text)).set);
  if (patterns.some((parts) => parts.includes(GLOBSTAR) && parts.lastIndexOf("..") > parts.indexOf(GLOBSTAR))) {
    throw unsupported("a glob with `..` after `**`");
  }
  if (options.followSymlinks) {
    throw unsupported("the option `followSymlinks` of `fs.glob`");
  }
  const search = new Search(options);
  search.run(patterns);
  return [...search.found].map((path) => (options.withFileTypes ? search.entry(path) : path));
}
