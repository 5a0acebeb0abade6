// Absolute paths, for the loader. Node's `path` checks its arguments, and the loader joins thousands at each start.

import { memoize } from "../core/memoize";

const SIBLING = /^(\.\.?)\/(\w[^/]*)$/;
const UNNORMALIZED = /\/\.{0,2}(\/|$)/;

export function directoryOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** Resolves a path against an absolute directory, without looking at the disk. */
export function resolvePath(directory: string, path: string): string {
  // Nearly every import names a sibling, or a sibling of its folder.
  const [, dots, name] = SIBLING.exec(path) ?? [];
  if (name !== undefined && !UNNORMALIZED.test(directory)) {
    return childOf(dots === "." ? directory : directoryOf(directory), name);
  }
  const names: string[] = [];
  for (const name of (path.startsWith("/") ? path : `${directory}/${path}`).split("/")) {
    if (name === "..") {
      names.pop();
    } else if (name !== "" && name !== ".") {
      names.push(name);
    }
  }
  return `/${names.join("/")}`;
}

export function childOf(directory: string, name: string): string {
  return directory === "/" ? `/${name}` : `${directory}/${name}`;
}

export function extensionOf(path: string): string {
  const dot = path.lastIndexOf(".");
  return dot > path.lastIndexOf("/") + 1 ? path.slice(dot) : "";
}

/** The `node_modules` folders in which a file in `directory` looks for packages, nearest first. */
export function packageFolders(directory: string): string[] {
  return sharedPackageFolders(directory).slice();
}

const sharedPackageFolders: (directory: string) => string[] = memoize((directory: string) => {
  const above = directory === "/" ? [] : sharedPackageFolders(directoryOf(directory));
  return directory.endsWith("/node_modules") ? above : [childOf(directory, "node_modules"), ...above];
});
