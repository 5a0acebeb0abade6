// A command as a program gives it.

import type { ExecFileOptions, SpawnSyncOptions } from "node:child_process";

import { unsupported } from "#core";
import { checkInteger, checkString } from "#internal/argument-checks";
import { invalidType, invalidValue } from "#internal/validate";

export type Options = Omit<SpawnSyncOptions & ExecFileOptions, "encoding"> & {
  encoding?: string | null;
  detached?: boolean;
};

/** Where an input comes from, or an output goes. A number is a descriptor of the program's. */
export type Channel = "pipe" | "ignore" | number;

export interface Command {
  file: string;
  args: string[];
  /** The line that `/bin/sh` is to run, if that is the file. */
  shellLine: string | undefined;
  options: Options;
  stdio: [Channel, Channel, Channel];
}

const DEFAULT_SHELL = "/bin/sh";
export const DEFAULT_MAX_BUFFER = 1 << 20;

function checkText(name: string, text: string): string {
  if (text.includes("\0")) {
    throw invalidValue(name, text, "must be a string without null bytes");
  }
  return text;
}

function checkChannel(given: unknown, index: number): Channel {
  if (given === undefined || given === null || given === "pipe" || given === "overlapped") {
    return "pipe";
  }
  if (given === "ignore" || given === "inherit") {
    return given === "ignore" ? given : index;
  }
  if (typeof given === "string" && given !== "ipc") {
    throw invalidValue("stdio", given);
  }
  const descriptor = typeof given === "number" ? given : (given as { fd?: unknown }).fd;
  if (typeof descriptor !== "number") {
    throw unsupported(
      "a channel or a stream in a command's `stdio`",
      "use `pipe`, `inherit`, `ignore` or an open file",
    );
  }
  return descriptor;
}

function checkStdio(stdio: unknown): Command["stdio"] {
  const given = Array.isArray(stdio) ? stdio : [stdio, stdio, stdio];
  if (given.slice(3).some((extra) => extra && extra !== "ignore")) {
    throw unsupported("more than three entries in a command's `stdio`");
  }
  return [checkChannel(given[0], 0), checkChannel(given[1], 1), checkChannel(given[2], 2)];
}

/** Takes `(file, args?, options?)`, where either of the last two may be left out. */
export function checkCommand(givenFile: unknown, givenArgs: unknown, givenOptions: unknown): Command {
  const file = checkText("file", checkString("file", givenFile));
  if (file === "") {
    throw invalidValue("file", file, "cannot be empty");
  }
  if (givenArgs !== undefined && typeof givenArgs !== "object") {
    throw invalidType("args", "of type object", givenArgs);
  }
  const hasArgs = Array.isArray(givenArgs);
  const args = hasArgs ? givenArgs.map((argument, index) => checkText(`args[${index}]`, String(argument))) : [];
  const options: Options = { ...((hasArgs || !givenArgs ? givenOptions : givenArgs) as Options) };
  for (const name of ["argv0", "gid", "uid"] as const) {
    if (options[name] !== undefined && options[name] !== null) {
      throw unsupported(`the option \`${name}\` of a command`);
    }
  }
  if (options.detached) {
    throw unsupported("a detached command");
  }
  checkInteger("timeout", options.timeout ?? 0);
  const stdio = checkStdio(options.stdio);
  if (!options.shell) {
    return { file, args, shellLine: undefined, options, stdio };
  }
  const line = [file, ...args].join(" ");
  const shell = typeof options.shell === "string" ? options.shell : DEFAULT_SHELL;
  return { file: shell, args: ["-c", line], shellLine: shell === DEFAULT_SHELL ? line : undefined, options, stdio };
}
