// The project's `tsconfig.json`. The compiler reads it, and the result is kept for as long as its files are unchanged.

import { code } from "../core/code";
import { withPosition } from "../core/errors";
import { deployment, host } from "../core/host";
import type { Config, Problem } from "../compiler";
import { callCompiler, compilerVersion } from "./compiler-calls";
import { fileAt, requireReadable } from "./files";
import { matchPattern } from "./package-exports";
import { resolvePath } from "./paths";

const chosenPath = host.setting("tsconfig");
const path = resolvePath(deployment.programDirectory, chosenPath ?? "tsconfig.json");

let config: Config | undefined;

export function tsconfig(): Config {
  config ??= load();
  return config;
}

export function syntaxError({ message, position }: Problem): SyntaxError {
  const error = new SyntaxError(message);
  return position ? withPosition(error, position) : error;
}

function load(): Config {
  const realPath = fileAt(path);
  if (realPath === undefined && chosenPath !== undefined) {
    requireReadable([path]);
    throw new Error(`the runtime option \`tsconfig\` names ${chosenPath}, which does not exist`);
  }
  const key = `tsconfig ${compilerVersion()} ${realPath}`;
  const stored = JSON.parse(code.loadCached(key) ?? "null") as Config | null;
  if (stored?.files.every(([file, digest]) => code.digest(file) === digest)) {
    return stored;
  }
  const read = callCompiler("readConfig", { path: realPath });
  if (read.problem) {
    const { message, position } = read.problem;
    throw syntaxError({ message: position ? message : `in ${realPath}: ${message}`, position });
  }
  code.storeCached(key, JSON.stringify(read));
  return read;
}

/** The paths that `paths` and `baseUrl` give for a specifier, in the order in which they are tried. */
export function aliasTargets(specifier: string): string[] {
  if (fileAt(path) === undefined) {
    return [];
  }
  const { paths = {}, pathsBase, baseUrl } = tsconfig();
  const patterns = Object.keys(paths).filter((pattern) => matchPattern(pattern, specifier) !== undefined);
  const [longest = ""] = patterns.sort((one, other) => other.indexOf("*") - one.indexOf("*"));
  const targets = Object.hasOwn(paths, specifier)
    ? paths[specifier]
    : paths[longest]?.map((target) => target.replace("*", () => matchPattern(longest, specifier) as string));
  const mapped = (targets ?? []).map((target) => resolvePath(pathsBase, target));
  return baseUrl === undefined ? mapped : [...mapped, resolvePath(baseUrl, specifier)];
}
