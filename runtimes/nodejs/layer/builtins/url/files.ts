// Conversions between paths and `file:` URLs.

import path from "node:path";

import { unsupported } from "#core";
import { bytes } from "#internal/encodings";
import { invalidType, nodeError, validateString } from "#internal/validate";
import { URL } from "./url";

type Options = { windows?: boolean } | undefined;

/** Node.js also takes the URLs of other libraries, but not the result of `url.parse`. */
function isUrl(value: unknown): value is URL {
  const url = value as Record<string, unknown> | undefined;
  return Boolean(url?.href && url.protocol && url.auth === undefined && url.path === undefined);
}

function refuseWindows(options: Options): void {
  if (options?.windows) {
    throw unsupported("The option `windows` of file URLs");
  }
}

export function pathToFileURL(file: string, options?: Options): URL {
  validateString(file, "path");
  refuseWindows(options);
  const resolved = path.resolve(file);
  const whole = file.endsWith("/") && resolved !== "/" ? `${resolved}/` : resolved;
  return new URL(
    `file://${encodeURI(whole.toWellFormed()).replace(/[?#]/g, encodeURIComponent).replaceAll("~", "%7E")}`,
  );
}

function localFileUrl(given: unknown, options: Options): URL {
  refuseWindows(options);
  const url = typeof given === "string" ? new URL(given) : given;
  if (!isUrl(url)) {
    throw invalidType("path", "of type string or an instance of URL", url);
  }
  if (url.protocol !== "file:") {
    throw nodeError("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  }
  if (url.hostname !== "") {
    throw nodeError("ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty on linux');
  }
  return url;
}

export function fileURLToPath(given: unknown, options?: Options): string {
  const url = localFileUrl(given, options);
  if (/%2f/i.test(url.pathname)) {
    throw Object.assign(nodeError("ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters"), {
      input: url,
    });
  }
  return decodeURIComponent(url.pathname);
}

export function fileURLToPathBuffer(given: unknown, options?: Options): Buffer {
  const { pathname } = localFileUrl(given, options);
  return Buffer.from(
    pathname.replace(/%([\da-f]{2})/gi, (_, digits) => bytes.toLatin1(bytes.fromHex(digits))),
    "latin1",
  );
}
