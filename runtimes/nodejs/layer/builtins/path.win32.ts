import type { FormatInputPathObject, ParsedPath } from "node:path";

import { builtin, unsupported } from "#core";
import { validateString } from "#internal/validate";
import { baseOf, extensionOf, formatWith, lastSegment, matchesGlob, resolveDots, route } from "./path/common";

const DRIVE = /^[a-z]:/i;
const SHARE = /^\/\/([^/]+)\/+([^/]+)/;
const ROOT = /^(?:\/\/[^/]+\/+[^/]+\/?|[a-z]:\/?|\/)?/i;

/** Node.js treats these in ways that change with its security releases. */
const DEVICE_PATH = /^\/\/[.?]\/|(?:^|\/)(?:CON|PRN|AUX|NUL|(?:COM|LPT)[1-9¹²³])(?::|.?$)/i;

const slashed = (path: string): string => path.replaceAll("\\", "/");

interface Parts {
  /** A drive such as `C:`, a share such as `\\server\share`, or an empty string. */
  device: string;
  isAbsolute: boolean;
  tail: string;
}

function split(original: string): Parts {
  const path = slashed(original);
  if (DEVICE_PATH.test(path)) {
    throw unsupported(`Normalizing the Windows device path "${original}"`);
  }
  const share = SHARE.exec(path);
  if (share) {
    return { device: `\\\\${share[1]}\\${share[2]}`, isAbsolute: true, tail: path.slice(share[0].length) };
  }
  const device = DRIVE.exec(path)?.[0] ?? "";
  const tail = path.slice(device.length);
  return { device, isAbsolute: tail[0] === "/", tail };
}

function normalize(path: string): string {
  validateString(path, "path");
  const { device, isAbsolute, tail } = split(path);
  let body = resolveDots(tail.split("/"), isAbsolute).join("\\") || (isAbsolute ? "" : ".");
  if (body !== "" && tail.endsWith("/")) {
    body += "\\";
  }
  // A relative path must not come to look like one with a drive.
  if (!isAbsolute && device === "" && (DRIVE.test(body) || /:(\/|$)/.test(tail))) {
    return `.\\${body}`;
  }
  return `${device}${isAbsolute ? "\\" : ""}${body}`;
}

function resolve(...paths: string[]): string {
  const cwd = builtin("process").cwd();
  const found: Parts = { device: "", isAbsolute: false, tail: "" };
  for (let index = paths.length - 1; index >= -1 && !(found.isAbsolute && found.device); index--) {
    const path = index >= 0 ? paths[index] : cwd;
    validateString(path, `paths[${index}]`);
    const { device, isAbsolute, tail } = split(path);
    if (device && found.device && device.toLowerCase() !== found.device.toLowerCase()) {
      continue;
    }
    found.device ||= device;
    if (!found.isAbsolute) {
      found.tail = `${tail}/${found.tail}`;
      found.isAbsolute = isAbsolute;
    }
  }
  return `${found.device}\\${resolveDots(found.tail.split("/"), true).join("\\")}`;
}

function toNamespacedPath(path: string): string {
  if (typeof path !== "string" || path === "") {
    return path;
  }
  const resolved = resolve(path);
  if (resolved.length <= 2) {
    return path;
  }
  if (/^\\\\[^.?]/.test(resolved)) {
    return `\\\\?\\UNC\\${resolved.slice(2)}`;
  }
  return DRIVE.test(resolved) ? `\\\\?\\${resolved}` : resolved;
}

/** A path's root, and where its last segment starts and ends. */
function locate(path: string): [root: string, start: number, end: number] {
  validateString(path, "path");
  const { length } = ROOT.exec(slashed(path))?.[0] ?? "";
  const [start, end] = lastSegment(slashed(path).slice(length));
  return [path.slice(0, length), length + start, length + end];
}

function basename(path: string, suffix?: string): string {
  validateString(path, "path");
  const rest = path.replace(DRIVE, "");

  const base = baseOf(slashed(rest), suffix, path);
  return base.includes("/") ? rest.slice(-base.length) : base;
}

const win32 = {
  resolve,
  normalize,

  isAbsolute(path: string): boolean {
    validateString(path, "path");
    return /^([a-z]:)?[\\/]/i.test(path);
  },

  join(...paths: string[]): string {
    paths.forEach((path) => validateString(path, "path"));
    const given = paths.filter(Boolean);
    const joined = given.join("\\");
    const startsWithShare = /^[\\/]{2}[^\\/]/.test(given[0] ?? "");
    return normalize(startsWithShare ? joined : joined.replace(/^[\\/]+/, "\\"));
  },

  relative(from: string, to: string): string {
    validateString(from, "from");
    validateString(to, "to");
    const target = resolve(to);
    const start = resolve(from).split("\\").filter(Boolean);
    const end = target.split("\\").filter(Boolean);
    const fold = (segment = ""): string => segment.toLowerCase();
    return fold(start[0]) === fold(end[0]) ? route(start, end, fold).join("\\") : target;
  },

  toNamespacedPath,

  dirname(path: string): string {
    const [root, start] = locate(path);
    return start > root.length ? path.slice(0, start - 1) : root || ".";
  },

  basename,

  extname(path: string): string {
    return extensionOf(basename(path));
  },

  format(parts: FormatInputPathObject): string {
    return formatWith("\\", parts);
  },

  parse(path: string): ParsedPath {
    const [root, start, end] = locate(path);
    const base = path.slice(start, end);
    const ext = extensionOf(base);
    const dir = start > root.length ? path.slice(0, start - 1) : root;
    return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
  },

  matchesGlob,
  sep: "\\",
  delimiter: ";",
};

export default Object.assign(win32, { win32, posix: builtin("path"), _makeLong: toNamespacedPath });
