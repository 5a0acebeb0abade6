// A file's JavaScript, and whether it is an ES module.

import { builtin } from "../core/builtins";
import { code } from "../core/code";
import { Role } from "../core/engine";
import type { Script } from "../core/scripts";
import { digestOf, readText } from "./files";
import { roleIn, scopeOf } from "./packages";
import { directoryOf, extensionOf, resolvePath } from "./paths";
import { compile, isTypeScript } from "./typescript";

export interface Source extends Pick<Script, "role" | "text" | "sourceMap"> {
  /** Differs whenever the text does. */
  version: string;
}

const MAP_COMMENT = /\/\/[#@] sourceMappingURL=(\S+)\s*$/;

/** The files that are not marked as ES modules, and have turned out to be. */
const detectedModules = new Set<string>();

export function isModule(path: string): boolean {
  const extension = extensionOf(path);
  if (extension === ".mjs" || extension === ".mts" || detectedModules.has(path)) {
    return true;
  }
  return [".js", ".ts", ".tsx"].includes(extension) && scopeOf(directoryOf(path))?.manifest.type === "module";
}

/** Whether a file that is not valid CommonJS is to be tried as an ES module, as Node.js does. Notes that it is one. */
export function detectModule(path: string): boolean {
  const isAmbiguous = extensionOf(path) === ".js" && scopeOf(directoryOf(path))?.manifest.type === undefined;
  if (isAmbiguous && /^\s*(import\s*[\w{*"']|export\s)|\bimport\.meta\b|^(\w.*=\s*)?await\s/m.test(readText(path))) {
    detectedModules.add(path);
  }
  return detectedModules.has(path);
}

export function sourceOf(path: string): Source {
  const role = roleIn(directoryOf(path));
  if (isTypeScript(path)) {
    const { version, text, sourceMap } = compile(path, isModule(path));
    return { role, version, text, sourceMap: () => ({ json: sourceMap(), path }) };
  }
  const sourceMap = role === Role.User ? (): ReturnType<typeof linkedMap> => linkedMap(path) : undefined;
  return { role, version: digestOf(path), text: () => readText(path), sourceMap };
}

/** The map that a compiler has left beside a JavaScript file, or inside it. */
function linkedMap(path: string): { json: string; path: string } | undefined {
  const text = readText(path);
  const [, link] = MAP_COMMENT.exec(text.slice(text.lastIndexOf("\n//"))) ?? [];
  if (link?.startsWith("data:")) {
    const { Buffer } = builtin("buffer") as unknown as typeof import("node:buffer");
    return { json: Buffer.from(link.slice(link.indexOf(",") + 1), "base64").toString(), path };
  }
  const mapPath = link && resolvePath(directoryOf(path), link);
  const json = mapPath && code.read(mapPath);
  return json ? { json, path: mapPath } : undefined;
}
