// The functions that read or write a whole file.

import { asBuffer, checkData, checkInteger, checkNotAborted, isUtf8 } from "#internal/argument-checks";

import { checkOptions, checkPath } from "./arguments";
import { constants, S_IFDIR } from "./constants";
import { close, ftruncate, openBriefly, withReadable, writeData } from "./descriptors";
import { absolute, files, probe, systemCall } from "./natives";
import { ownershipOf, setPermissions } from "./permissions";

const { COPYFILE_EXCL, COPYFILE_FICLONE_FORCE, O_CREAT, O_EXCL, O_RDONLY, O_TRUNC, O_WRONLY } = constants;

const COPY_CHUNK_BYTES = 1 << 20;

/** `file` is a path, or a descriptor, which is left open. */
function withFile<Result>(file: unknown, flags: unknown, mode: unknown, body: (descriptor: number) => Result): Result {
  if (typeof file === "number") {
    return body(file);
  }
  const descriptor = openBriefly(file, flags, mode);
  try {
    return body(descriptor);
  } finally {
    close(descriptor);
  }
}

function readRest(descriptor: number): Buffer {
  const bytes = new Uint8Array(files.statOpen(descriptor)[3]);
  return asBuffer(bytes.subarray(0, files.read(descriptor, bytes, undefined)));
}

export function readFile(file: unknown, options?: unknown): string | Buffer {
  const { encoding, flag, signal } = checkOptions(options);
  checkNotAborted(signal);
  const content = withFile(file, flag, undefined, (descriptor) => {
    if (descriptor === 0) {
      return Buffer.alloc(0);
    }
    return withReadable(descriptor, () => (isUtf8(encoding) ? files.readText(descriptor) : readRest(descriptor)));
  });
  return encoding && typeof content !== "string" ? content.toString(encoding as BufferEncoding) : content;
}

function writeWhole(file: unknown, data: unknown, options: unknown, defaultFlag: string): void {
  const { encoding, flag, mode, signal } = checkOptions(options);
  const content = checkData("data", data, encoding);
  checkNotAborted(signal);
  withFile(file, flag || defaultFlag, mode, (descriptor) => writeData(descriptor, content));
}

export function writeFile(file: unknown, data: unknown, options?: unknown): void {
  writeWhole(file, data, options, "w");
}

export function appendFile(file: unknown, data: unknown, options?: unknown): void {
  writeWhole(file, data, options, "a");
}

export function truncate(path: unknown, length?: unknown): void {
  withFile(checkPath(path), "r+", undefined, (descriptor) => ftruncate(descriptor, length));
}

export function copyFile(source: unknown, destination: unknown, mode?: unknown): void {
  const from = checkPath(source, "src");
  const to = checkPath(destination, "dest");
  const how = checkInteger("mode", mode ?? 0, 0, 7);
  systemCall("copyfile", [from, to], () => {
    const [kind, , identity, size] = files.stat(absolute(from), true);
    if (kind === S_IFDIR) {
      throw "EISDIR";
    }
    if (how & COPYFILE_FICLONE_FORCE) {
      throw "ENOTSUP";
    }
    if (!(how & COPYFILE_EXCL) && probe(() => files.stat(absolute(to), true))?.[2] === identity) {
      return;
    }
    const input = files.open(absolute(from), O_RDONLY);
    let output: number | undefined;
    try {
      output = files.open(absolute(to), O_WRONLY | O_CREAT | (how & COPYFILE_EXCL ? O_EXCL : O_TRUNC));
      setPermissions(absolute(to), ownershipOf(absolute(from), true)[0]);
      const chunk = new Uint8Array(Math.min(size, COPY_CHUNK_BYTES));
      for (let count; (count = files.read(input, chunk, undefined)) > 0;) {
        files.write(output, chunk.subarray(0, count), undefined);
      }
    } finally {
      files.close(input);
      if (output !== undefined) {
        files.close(output);
      }
    }
  });
}
