// Absolute paths, for the loader. Node's `path` checks its arguments, and the loader joins thousands at each start.

export function directoryOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** Resolves a path against an absolute directory, without looking at the disk. */
export function resolvePath(directory: string, path: string): string {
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
  const folders = [];
  for (let ancestor = directory; ; ancestor = directoryOf(ancestor)) {
    if (!ancestor.endsWith("/node_modules")) {
      folders.push(childOf(ancestor, "node_modules"));
    }
    if (ancestor === "/") {
      return folders;
    }
  }
}
