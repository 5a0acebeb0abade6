import { builtin, defer, internal } from "#core";
import { checkCallback } from "#internal/argument-checks";
import * as operations from "#internal/fs";
import { lazyClass, refusals, words } from "#internal/placeholders";

const { withCallback } = operations;

/** The functions whose callback gets the result of their synchronous form, and nothing else. */
const REGULAR = `
  access appendFile chmod copyFile fchmod fdatasync fstat fsync ftruncate futimes link lstat lutimes mkdir mkdtemp open
  opendir readdir readFile readlink realpath rename rm rmdir stat symlink truncate unlink utimes writeFile
`;

const MISSING = `
  chown chownSync fchown fchownSync lchown lchownSync statfs statfsSync unwatchFile Utf8Stream watch watchFile
`;

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");
const DEFAULT_READ_BYTES = 16384;

const streams = (): typeof import("#internal/fs-streams") => internal("fs-streams");
const copying = (): typeof import("#internal/fs-copy") => internal("fs-copy");
const globbing = (): typeof import("#internal/fs-glob") => internal("fs-glob");

type WithCallback = (...args: unknown[]) => void;

/** Makes `util.promisify` of a read or a write resolve to an object with both the count and the data. */
function transfer(start: WithCallback, countName: string, dataName: string): WithCallback {
  const promisified = (...args: unknown[]): Promise<object> =>
    new Promise((resolve, reject) => {
      start(...args, (error: unknown, count: number, data: unknown) =>
        error ? reject(error) : resolve({ [countName]: count, [dataName]: data }),
      );
    });
  return Object.defineProperty(start, PROMISIFIED, { value: promisified });
}

const withData = (operation: operations.Operation): WithCallback => withCallback(operation, (args) => [args[1]]);

function read(descriptor: unknown, ...rest: unknown[]): void {
  if (rest.length > 2 || ArrayBuffer.isView(rest[0])) {
    return withData(operations.read)(descriptor, ...rest);
  }
  const options = (rest.length === 2 ? rest[0] : undefined) as { buffer?: unknown } | undefined;
  withData(operations.read)(descriptor, options?.buffer ?? Buffer.alloc(DEFAULT_READ_BYTES), options, rest.at(-1));
}

function close(descriptor: number, callback?: unknown): void {
  const rethrow = (error: unknown): void => {
    if (error) {
      throw error;
    }
  };
  withCallback(operations.close)(descriptor, callback ?? rethrow);
}

function exists(path: unknown, callback: (exists: boolean) => void): void {
  checkCallback(callback, "cb");
  const isThere = operations.exists(path);
  defer(() => callback(isThere));
}
Object.defineProperty(exists, PROMISIFIED, {
  value: (path: unknown) => new Promise((resolve) => exists(path, resolve)),
});

function cp(source: unknown, destination: unknown, ...rest: unknown[]): void {
  const callback = checkCallback(rest.pop(), "cb");
  copying()
    .cp(source, destination, rest[0])
    .then(
      () => defer(() => callback(null, undefined)),
      (error) => defer(() => callback(error)),
    );
}

function mkdtempDisposableSync(prefix: unknown, options?: unknown): object {
  const path = operations.mkdtemp(prefix, options);
  const real = operations.realpath(path);
  const remove = (): void => operations.rm(real, { recursive: true, force: true });
  return { path, remove, [Symbol.dispose]: remove };
}

const ReadStream = lazyClass(() => streams().ReadStream);
const WriteStream = lazyClass(() => streams().WriteStream);

const fs: Record<string, unknown> = {
  ...refusals("fs", MISSING),
  close,
  closeSync: operations.close,
  cp,
  cpSync: (source: unknown, destination: unknown, options?: unknown) => copying().cpSync(source, destination, options),
  createReadStream: (path: unknown, options?: unknown) => new ReadStream(path, options),
  createWriteStream: (path: unknown, options?: unknown) => new WriteStream(path, options),
  exists,
  existsSync: operations.exists,
  glob: withCallback((pattern: unknown, options?: unknown) => globbing().glob(pattern, options)),
  globSync: (pattern: unknown, options?: unknown) => globbing().glob(pattern, options),
  // Only macOS has these.
  lchmod: undefined,
  lchmodSync: undefined,
  mkdtempDisposableSync,
  openAsBlob: (path: unknown, options?: { type?: string }) =>
    Promise.resolve(new Blob([operations.readFile(operations.checkPath(path))], options)),
  read: transfer(read, "bytesRead", "buffer"),
  readSync: operations.read,
  readv: transfer(withData(operations.readv), "bytesRead", "buffers"),
  readvSync: operations.readv,
  write: transfer(withData(operations.write), "bytesWritten", "buffer"),
  writeSync: operations.write,
  writev: transfer(withData(operations.writev), "bytesWritten", "buffer"),
  writevSync: operations.writev,
  Dir: operations.Dir,
  Dirent: operations.Dirent,
  Stats: operations.Stats,
  ReadStream,
  WriteStream,
  FileReadStream: ReadStream,
  FileWriteStream: WriteStream,
  _toUnixTimestamp: operations.checkTime,
  constants: operations.constants,
  get promises(): unknown {
    return builtin("fs/promises");
  },
};

for (const name of words(REGULAR)) {
  const operation = (operations as unknown as Record<string, operations.Operation>)[name] as operations.Operation;
  fs[name] = withCallback(operation);
  fs[`${name}Sync`] = operation;
}
Object.assign(fs.realpath as object, { native: withCallback(operations.nativeRealpath) });
Object.assign(fs.realpathSync as object, { native: operations.nativeRealpath });

for (const name of ["F_OK", "R_OK", "W_OK", "X_OK"] as const) {
  Object.defineProperty(fs, name, { value: operations.constants[name] });
}

export default fs;
