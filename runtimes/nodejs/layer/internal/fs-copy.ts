// `fs.cp`.

import type { CopyOptions, Stats } from "node:fs";
import { dirname, join, resolve } from "node:path";

import { codedError, currentSite, runWith, unsupported } from "#core";
import * as operations from "#internal/fs";
import { fileError } from "#internal/system-errors";

/** A copy in progress. It yields each result of the filter, which `cp` awaits and passes back. */
type Copying = Generator<unknown, void, unknown>;

function copyError(code: string, summary: string, cause: string, detail: string, path: string): Error {
  return fileError(`ERR_FS_CP_${code}`, summary, "cp", cause, detail, path);
}

function checkPair(from: string, to: string, source: Stats, existing: Stats | undefined, options: CopyOptions): void {
  if (existing?.ino === source.ino) {
    throw copyError("EINVAL", "Invalid src or dest", "EINVAL", "src and dest cannot be the same", to);
  }
  if (existing && source.isDirectory() && !existing.isDirectory()) {
    const detail = `cannot overwrite non-directory ${to} with directory ${from}`;
    throw copyError("DIR_TO_NON_DIR", "Cannot overwrite non-directory with directory", "EISDIR", detail, to);
  }
  if (existing?.isDirectory() && !source.isDirectory()) {
    const detail = `cannot overwrite directory ${to} with non-directory ${from}`;
    throw copyError("NON_DIR_TO_DIR", "Cannot overwrite directory with non-directory", "ENOTDIR", detail, to);
  }
  if (source.isDirectory() && resolve(to).startsWith(`${resolve(from)}/`)) {
    throw copyError(
      "EINVAL",
      "Invalid src or dest",
      "EINVAL",
      `cannot copy ${from} to a subdirectory of self ${to}`,
      to,
    );
  }
  if (source.isDirectory() && !options.recursive) {
    throw fileError(
      "ERR_FS_EISDIR",
      "Path is a directory",
      "cp",
      "EISDIR",
      `${from} is a directory (not copied)`,
      from,
    );
  }
}

function copyFile(from: string, to: string, source: Stats, exists: boolean, options: CopyOptions): void {
  if (exists && options.force === false) {
    if (options.errorOnExist) {
      throw copyError("EEXIST", "Target already exists", "EEXIST", `${to} already exists`, to);
    }
    return;
  }
  if (exists) {
    operations.unlink(to);
  }
  operations.copyFile(from, to, options.mode);
  if (options.preserveTimestamps) {
    operations.utimes(to, source.atime, source.mtime);
  }
}

function* copy(from: string, to: string, options: CopyOptions, keepsFolderModes: boolean): Copying {
  if (options.filter && !(yield options.filter(from, to))) {
    return;
  }
  const describe = options.dereference ? operations.stat : operations.lstat;
  const source = describe(from) as Stats;
  const existing = describe(to, { throwIfNoEntry: false });
  checkPair(from, to, source, existing, options);
  if (source.isSymbolicLink()) {
    throw unsupported(`copying the symlink \`${from}\``, "pass `dereference: true`, or leave it out with `filter`");
  }
  operations.mkdir(source.isDirectory() ? to : dirname(to), { recursive: true });
  if (!source.isDirectory()) {
    return copyFile(from, to, source, existing !== undefined, options);
  }
  for (const name of operations.readdir(from) as string[]) {
    yield* copy(join(from, name), join(to, name), options, keepsFolderModes);
  }
  if (!existing && keepsFolderModes) {
    operations.chmod(to, source.mode & 0o777);
  }
}

function start(source: unknown, destination: unknown, options: CopyOptions, keepsFolderModes: boolean): Copying {
  return copy(
    operations.checkPath(source, "src"),
    operations.checkPath(destination, "dest"),
    options,
    keepsFolderModes,
  );
}

export function cpSync(source: unknown, destination: unknown, given: unknown): void {
  const options = (given ?? {}) as CopyOptions;
  // Without a filter, Node's synchronous form makes each folder with the default mode.
  const copying = start(source, destination, options, options.filter !== undefined);
  for (let step = copying.next(); !step.done; step = copying.next(step.value)) {
    if (step.value instanceof Promise) {
      const message = 'Expected boolean to be returned from the "filter" function but got an instance of Promise.';
      throw codedError("ERR_INVALID_RETURN_VALUE", message, TypeError);
    }
  }
}

export function cp(source: unknown, destination: unknown, options: unknown): Promise<void> {
  return runWith({ site: currentSite() }, async () => {
    const copying = start(source, destination, (options ?? {}) as CopyOptions, true);
    let step = await operations.later(() => copying.next());
    while (!step.done) {
      step = copying.next(await step.value);
    }
  });
}
