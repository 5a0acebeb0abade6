// The arguments that the file functions share.

import { builtin, unsupported } from "#core";
import { asBuffer, checkInteger, isUtf8 } from "#internal/argument-checks";
import { invalidType, invalidValue } from "#internal/validate";

import { constants } from "./constants";

export interface Options {
  encoding?: BufferEncoding | "buffer" | null;
  flag?: string | number;
  mode?: string | number;
  signal?: AbortSignal;
  bigint?: boolean;
  throwIfNoEntry?: boolean;
  recursive?: boolean;
  force?: boolean;
  withFileTypes?: boolean;
}

const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } = constants;

export function checkPath(path: unknown, name = "path"): string {
  const text = typeof path === "string" ? path : pathText(path, name);
  if (text.includes("\0")) {
    throw invalidValue(name, path, "must be a string, Uint8Array, or URL without null bytes");
  }
  return text;
}

function pathText(path: unknown, name: string): string {
  if (path instanceof Uint8Array) {
    const text = asBuffer(path).toString();
    if (!Buffer.from(text).equals(path)) {
      throw unsupported("a path that is not UTF-8");
    }
    return text;
  }
  if ((path as URL | undefined)?.href && (path as URL).protocol) {
    return builtin("url").fileURLToPath(path as URL);
  }
  throw invalidType(name, "of type string or an instance of Buffer or URL", path);
}

/** A string stands for the encoding. */
export function checkOptions<Given extends Options = Options>(options: unknown): Partial<Given> {
  if (options === undefined || options === null || typeof options === "function") {
    return {};
  }
  if (typeof options !== "string" && typeof options !== "object") {
    throw invalidType("options", "one of type string or object", options);
  }
  const checked = (typeof options === "string" ? { encoding: options } : options) as Partial<Given>;
  const { encoding } = checked;
  if (encoding && !isUtf8(encoding) && encoding !== "buffer" && !Buffer.isEncoding(encoding)) {
    throw invalidValue("encoding", encoding, "is invalid encoding");
  }
  return checked;
}

export function checkFlags(flags: unknown): number {
  if (typeof flags === "number") {
    return checkInteger("flags", flags, -(2 ** 31), 2 ** 31 - 1);
  }
  const text = flags ?? "r";
  if (typeof text !== "string" || !/^(r|rs|sr|w|wx|xw|a|ax|xa|as|sa)\+?$/.test(text)) {
    throw invalidValue("flags", flags);
  }
  const isUpdate = text.endsWith("+");
  if (text.includes("r")) {
    return isUpdate ? O_RDWR : O_RDONLY;
  }
  const placement = text.includes("a") ? O_APPEND : O_TRUNC;
  return (isUpdate ? O_RDWR : O_WRONLY) | O_CREAT | placement | (text.includes("x") ? O_EXCL : 0);
}

export function checkMode(mode: unknown): number {
  if (typeof mode === "string" && !/^[0-7]+$/.test(mode)) {
    throw invalidValue("mode", mode, "must be a 32-bit unsigned integer or an octal string");
  }
  return checkInteger("mode", typeof mode === "string" ? parseInt(mode, 8) : mode, 0, 2 ** 32 - 1);
}

/** Seconds since 1970. */
export function checkTime(time: unknown, name = "time"): number {
  if (typeof time === "string" && !Number.isNaN(Number(time))) {
    return Number(time);
  }
  if (typeof time === "number" && Number.isFinite(time)) {
    return time < 0 ? Date.now() / 1000 : time;
  }
  if (time instanceof Date) {
    return time.getTime() / 1000;
  }
  throw invalidType(name, "an instance of Date or an Time in seconds", time);
}

/** A name or a path that a function returns. */
export function encodeName(name: string, { encoding }: Options): string | Buffer {
  if (!encoding || isUtf8(encoding)) {
    return name;
  }
  return encoding === "buffer" ? Buffer.from(name) : Buffer.from(name).toString(encoding);
}
