// What POSIX paths and Windows paths have in common.

import type { FormatInputPathObject } from "node:path";

import { unsupported } from "#core";
import { validateObject, validateString } from "#internal/validate";

/** Removes empty segments and `.`, and resolves `..`. Only a relative path can start with `..`. */
export function resolveDots(segments: string[], isAbsolute: boolean): string[] {
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === "..") {
      if (kept.length > 0 && kept.at(-1) !== "..") {
        kept.pop();
      } else if (!isAbsolute) {
        kept.push(segment);
      }
    } else if (segment !== "" && segment !== ".") {
      kept.push(segment);
    }
  }
  return kept;
}

/** Where the last segment of a path with forward slashes starts and ends. Slashes at the end do not count. */
export function lastSegment(path: string): [start: number, end: number] {
  let end = path.length;
  while (path[end - 1] === "/") {
    end--;
  }
  return [end === 0 ? 0 : path.lastIndexOf("/", end - 1) + 1, end];
}

/** `whole` is the path with its drive, if it has one. */
export function baseOf(path: string, suffix?: string, whole = path): string {
  const base = path.slice(...lastSegment(path));
  if (suffix === undefined) {
    return base;
  }
  validateString(suffix, "suffix");
  if (suffix === "" || suffix.length > whole.length) {
    return base;
  }
  if (suffix === whole) {
    return "";
  }
  if (base.length > suffix.length) {
    return base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
  }
  // Node.js keeps the slashes after a segment that is only the end of the suffix.
  return base !== suffix && suffix.endsWith(base) ? path.slice(lastSegment(path)[0]) : base;
}

export function extensionOf(base: string): string {
  const dot = base.lastIndexOf(".");
  return dot <= 0 || base === ".." ? "" : base.slice(dot);
}

/** The segments that lead from one folder to a path. */
export function route(from: string[], to: string[], fold = (segment: string) => segment): string[] {
  let shared = 0;
  while (shared < from.length && shared < to.length && fold(from[shared] as string) === fold(to[shared] as string)) {
    shared++;
  }
  return [...from.slice(shared).fill(".."), ...to.slice(shared)];
}

export function formatWith(separator: string, parts: FormatInputPathObject): string {
  validateObject(parts, "pathObject");
  const folder = parts.dir || parts.root;
  const extension = parts.ext ? `${parts.ext[0] === "." ? "" : "."}${parts.ext}` : "";
  const base = parts.base || `${parts.name || ""}${extension}`;
  if (!folder) {
    return base;
  }
  return folder === parts.root ? `${folder}${base}` : `${folder}${separator}${base}`;
}

export function matchesGlob(): never {
  throw unsupported("`path.matchesGlob`", "use a package such as `minimatch`");
}
