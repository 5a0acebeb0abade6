// Function serialization loads TypeScript and parts of npm, which look at files that are none of the program's business.

import { builtin } from "../core/builtins";
import { Module } from "../modules/commonjs";
import { lazyModule } from "./lazy";

/** What such a package gets for an import, or `undefined` if it gets the usual. */
export function tameProbe(specifier: string, parent: Module): object | undefined {
  const path = parent.filename ?? "";
  // npm's downloader reads `~/.gitconfig` as it loads, and listing the installed packages never uses it.
  if (specifier === "pacote" && path.includes("/@npmcli/")) {
    return lazyModule(() => Module._load(specifier, parent));
  }
  if (specifier === "fs" && path.endsWith("/typescript.js")) {
    return withoutOtherCases(path);
  }
  return undefined;
}

/** TypeScript looks for its own file in swapped case, to learn whether the file system tells cases apart. */
function withoutOtherCases(ownPath: string): object {
  const fs = builtin("fs") as unknown as typeof import("node:fs");
  function statSync(path: string, options?: { throwIfNoEntry?: boolean }): unknown {
    const isProbe = path !== ownPath && String(path).toLowerCase() === ownPath.toLowerCase();
    return fs.statSync(isProbe ? `${ownPath}.absent` : path, options);
  }
  return Object.create(fs, { statSync: { value: statSync } });
}
