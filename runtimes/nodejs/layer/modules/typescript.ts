// TypeScript files as JavaScript.
//
// A file is compiled alone where that gives what a whole program would. It does not if the file can reach a
// `const enum`, whose members are inlined, or if it has an export list, from which types are dropped.

import { code } from "../core/code";
import { Role } from "../core/engine";
import { memoize } from "../core/memoize";
import type { Imports } from "../compiler";
import { callCompiler, compilerVersion } from "./compiler-calls";
import { digestOf, fileAt, readText } from "./files";
import { packageOf, roleIn } from "./packages";
import { directoryOf, resolvePath } from "./paths";
import { tryResolve } from "./resolve";
import { syntaxError, tsconfig } from "./tsconfig";

export interface Compiled {
  version: string;
  text(): string;
  sourceMap(): string;
}

interface Outline {
  hasConstEnum: boolean;
  hasExportList: boolean;
  /** The TypeScript file or the declarations behind each specifier. */
  imports: Record<string, string>;
}

/** It may also match in a comment or a string, which costs only time. */
const SPECIFIER = /\b(?:from|require\s*\()\s*["']([^"'\n]+)["']/g;

export function isTypeScript(path: string): boolean {
  return /\.([cm]?ts|tsx)$/.test(path);
}

export function compile(path: string, isModule: boolean): Compiled {
  const { options, ownOptions, files } = tsconfig();
  const imports = importsNeededBy(path);
  const digests = (imports ? Object.keys(imports) : [path]).map(digestOf);
  const version = JSON.stringify([compilerVersion(), files, isModule, imports, digests]);

  const part = (name: "text" | "sourceMap"): string => {
    const key = (name: string): string => `${name} ${path} ${version}`;
    const stored = code.loadCached(key(name));
    if (stored !== undefined) {
      return stored;
    }
    const output = callCompiler("transpile", { path, isModule, options, ownOptions, imports });
    if (output.problem) {
      throw syntaxError(output.problem);
    }
    code.storeCached(key("text"), output.text);
    code.storeCached(key("sourceMap"), output.sourceMap);
    return output[name];
  };
  return { version, text: () => part("text"), sourceMap: () => part("sourceMap") };
}

/** All the files that `path` leads to, or `undefined` if it can be compiled alone. */
function importsNeededBy(path: string): Imports | undefined {
  if (roleIn(directoryOf(path)) !== Role.User) {
    return undefined;
  }
  const reached = new Set([path]);
  for (const file of reached) {
    Object.values(outlineOf(file).imports).forEach((imported) => reached.add(imported));
  }
  const files = [...reached];
  if (!outlineOf(path).hasExportList && !files.some((file) => outlineOf(file).hasConstEnum)) {
    return undefined;
  }
  return Object.fromEntries(files.map((file) => [file, outlineOf(file).imports]));
}

const outlineOf = memoize((path: string): Outline => {
  const text = readText(path);
  const directory = directoryOf(path);
  const imports: Record<string, string> = {};
  // A package's declarations can be thousands of files, so only the one that is imported is looked at.
  for (const [, specifier = ""] of roleIn(directory) === Role.User ? text.matchAll(SPECIFIER) : []) {
    const file = typesOf(specifier, directory);
    if (file !== undefined) {
      imports[specifier] = file;
    }
  }
  return { hasConstEnum: hasConstEnum(text), hasExportList: /\bexport\s*\{/.test(text), imports };
});

function hasConstEnum(text: string): boolean {
  return text.includes("const enum ");
}

/** The user's TypeScript file for a specifier, or the declarations if they have a `const enum`. */
function typesOf(specifier: string, directory: string): string | undefined {
  let file;
  try {
    file = tryResolve(specifier, directory, "require");
  } catch {
    // If the import is not dropped, running it gives the error.
    return undefined;
  }
  if (file !== undefined && isTypeScript(file) && roleIn(directoryOf(file)) === Role.User) {
    return file;
  }
  const declarations = declarationsOf(file ?? resolvePath(directory, specifier), specifier);
  return declarations !== undefined && hasConstEnum(readText(declarations)) ? declarations : undefined;
}

function declarationsOf(file: string, specifier: string): string | undefined {
  if (!file.startsWith("/")) {
    return undefined;
  }
  const owner = packageOf(directoryOf(file));
  const types = owner?.manifest.name === specifier ? (owner.manifest.types ?? owner.manifest.typings) : undefined;
  const named = owner && typeof types === "string" ? fileAt(resolvePath(owner.directory, types)) : undefined;
  return named ?? fileAt(`${file.replace(/\.js$/, "")}.d.ts`);
}
