import { internal } from "#core";
import * as operations from "#internal/fs";
import { refusals, words } from "#internal/placeholders";

const { later } = operations;

/** The functions that resolve to the result of their synchronous form. */
const REGULAR = `
  access chmod copyFile link lstat lutimes mkdir mkdtemp opendir readlink rename rm rmdir stat symlink truncate unlink
  utimes
`;

const handles = (): typeof import("#internal/file-handle") => internal("file-handle");

/** A `FileHandle` stands for its descriptor. */
function fileOf(file: unknown): unknown {
  return (file as { fd?: number } | undefined)?.fd ?? operations.checkPath(file);
}

function isChunks(data: unknown): data is AsyncIterable<unknown> {
  const isObject = typeof data === "object" && data !== null && !ArrayBuffer.isView(data);
  return isObject && (Symbol.asyncIterator in data || Symbol.iterator in data);
}

function writer(defaultFlag: string): (file: unknown, data: unknown, options?: unknown) => Promise<void> {
  return async (file, data, given) => {
    const options = { ...operations.checkOptions(given) };
    options.flag ||= defaultFlag;
    const target = fileOf(file);
    if (!isChunks(data)) {
      return later(() => operations.writeFile(target, data, options));
    }
    const descriptor = typeof target === "number" ? target : operations.open(target, options.flag, options.mode);
    try {
      for await (const chunk of data) {
        operations.writeFile(descriptor, chunk, options);
      }
    } finally {
      if (descriptor !== target) {
        operations.close(descriptor);
      }
    }
  };
}

async function* glob(pattern: unknown, options?: unknown): AsyncGenerator<unknown> {
  yield* await later(() => internal<typeof import("#internal/fs-glob")>("fs-glob").glob(pattern, options));
}

async function mkdtempDisposable(prefix: unknown, options?: unknown): Promise<object> {
  const path = await later(() => operations.mkdtemp(prefix, options));
  const real = operations.realpath(path);
  const remove = (): Promise<void> => later(() => operations.rm(real, { recursive: true, force: true }));
  return { __proto__: null, path, remove, [Symbol.asyncDispose]: remove };
}

const promises: Record<string, unknown> = {
  ...refusals("fs.promises", "chown lchmod lchown statfs watch"),
  appendFile: writer("a"),
  cp: (source: unknown, destination: unknown, options?: unknown) =>
    internal<typeof import("#internal/fs-copy")>("fs-copy").cp(source, destination, options),
  glob,
  mkdtempDisposable,
  open: (path: unknown, flags?: unknown, mode?: unknown) =>
    later(() => new (handles().FileHandle)(operations.open(path, flags, mode))),
  readdir: (path: unknown, options?: unknown) => later(() => operations.readdirForPromise(path, options)),
  readFile: (file: unknown, options?: unknown) => later(() => operations.readFile(fileOf(file), options)),
  realpath: (path: unknown, options?: unknown) => later(() => operations.nativeRealpath(path, options)),
  writeFile: writer("w"),
  constants: operations.constants,
};

for (const name of words(REGULAR)) {
  const operation = (operations as unknown as Record<string, operations.Operation>)[name] as operations.Operation;
  promises[name] = (...args: never[]) => later(() => operation(...args));
}

export default promises;
