import type { FormatInputPathObject, ParsedPath } from "node:path";

import { builtin } from "#core";
import { defineLazy } from "#internal/lazy";
import { validateString } from "#internal/validate";
import { baseOf, extensionOf, formatWith, lastSegment, matchesGlob, resolveDots, route } from "./path/common";

function normalize(path: string): string {
  validateString(path, "path");
  if (path !== "" && path[0] !== "." && !path.includes("/.") && !path.includes("//")) {
    return path;
  }
  const isAbsolute = path[0] === "/";
  const body = resolveDots(path.split("/"), isAbsolute).join("/");
  if (body === "" && isAbsolute) {
    return "/";
  }
  return `${isAbsolute ? "/" : ""}${body || "."}${path.endsWith("/") ? "/" : ""}`;
}

function resolve(...paths: string[]): string {
  let joined = "";
  for (let index = paths.length - 1; index >= 0 && joined[0] !== "/"; index--) {
    const path = paths[index];
    if (typeof path !== "string") {
      validateString(path, `paths[${index}]`);
    }
    if (path !== "") {
      joined = joined === "" ? path : `${path}/${joined}`;
    }
  }
  const resolved = normalize(joined[0] === "/" ? joined : `${builtin("process").cwd()}/${joined}`);
  return resolved.length > 1 && resolved.endsWith("/") ? resolved.slice(0, -1) : resolved;
}

const posix = {
  resolve,
  normalize,

  isAbsolute(path: string): boolean {
    validateString(path, "path");
    return path[0] === "/";
  },

  join(...paths: string[]): string {
    let joined = "";
    for (const path of paths) {
      validateString(path, "path");
      if (path !== "") {
        joined = joined === "" ? path : `${joined}/${path}`;
      }
    }
    return normalize(joined);
  },

  relative(from: string, to: string): string {
    validateString(from, "from");
    validateString(to, "to");
    const segments = (path: string): string[] => resolve(path).split("/").filter(Boolean);
    return route(segments(from), segments(to)).join("/");
  },

  toNamespacedPath(path: string): string {
    return path;
  },

  dirname(path: string): string {
    validateString(path, "path");
    const slash = lastSegment(path)[0] - 1;
    if (slash <= 0) {
      return path[0] === "/" ? "/" : ".";
    }
    return slash === 1 && path[0] === "/" ? "//" : path.slice(0, slash);
  },

  basename(path: string, suffix?: string): string {
    validateString(path, "path");
    return baseOf(path, suffix);
  },

  extname(path: string): string {
    validateString(path, "path");
    return extensionOf(baseOf(path));
  },

  format(parts: FormatInputPathObject): string {
    return formatWith("/", parts);
  },

  parse(path: string): ParsedPath {
    validateString(path, "path");
    const root = path[0] === "/" ? "/" : "";
    const [start, end] = lastSegment(path);
    const base = path.slice(start, end);
    // Node.js finds an extension in `/..`, and in no other path that ends so.
    const ext = base === ".." && start === 1 ? "." : extensionOf(base);
    const dir = start > 1 ? path.slice(0, start - 1) : root;
    return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
  },

  matchesGlob,
  sep: "/",
  delimiter: ":",
};

defineLazy(posix, "win32", () => builtin("path/win32"));

export default Object.assign(posix, { posix, _makeLong: posix.toNamespacedPath });
