// Has the host run a command.

import { relative, resolve } from "node:path";

import { deployment, environment, environmentChanges, unsupported, withheldVariable } from "#core";
import { checkPath, constants, kindOf, readFile, writeFile } from "#internal/fs";
import { errnoOf } from "#internal/system-errors";

import type { Command } from "./command";
import { splitCommand } from "./shell-words";

/** The reply to the host's query `process`. */
export type Reply = Ended | { error: string };

export interface Ended {
  status: number | null;
  signal: string | null;
  timedOut: boolean;
  stdout: Uint8Array;
  stderr: Uint8Array;
}

interface Variables {
  environment: Record<string, string>;
  inherit: string[];
}

/** The host has no process ID to give. Zero and `undefined` would say that the command has not started. */
export const PROCESS_ID = 2;

/** What a shell says, and exits with, when it cannot start a program. */
const SHELL_FAILURES: Record<string, [status: number, text: string]> = {
  EACCES: [126, "Permission denied"],
  ENOENT: [127, "not found"],
};

function variablesOf(given: NodeJS.ProcessEnv | undefined): Variables {
  if (!given || given === environment) {
    const { changed, unchanged } = environmentChanges();
    const set = [...changed].filter((entry): entry is [string, string] => entry[1] !== undefined);
    return { environment: Object.fromEntries(set), inherit: unchanged };
  }
  const variables: Variables = { environment: {}, inherit: [] };
  for (const name in given) {
    const value = given[name];
    if (withheldVariable(value) === name) {
      variables.inherit.push(name);
    } else if (value !== undefined) {
      variables.environment[name] = `${value}`;
    }
  }
  return variables;
}

/** The host looks for a program in its own `PATH`, so only a shell can honour another. */
function hasOwnPath({ environment: { PATH } }: Variables): boolean {
  return PATH !== undefined && (environmentChanges().changed.has("PATH") || PATH !== environment.PATH);
}

/** Reads what the command depends on at once, as starting it would, and returns the steps that run it. */
export function prepare(command: Command): (input: Uint8Array | undefined) => Generator<object, Reply, Reply> {
  const { options, shellLine, stdio } = command;
  const directory = resolve(options.cwd ? checkPath(options.cwd, "options.cwd") : ".");
  const variables = variablesOf(options.env);
  const direct = shellLine === undefined || hasOwnPath(variables) ? undefined : splitCommand(shellLine);

  return function* (input) {
    const stdin = typeof stdio[0] === "number" ? (readFile(stdio[0]) as Buffer) : input;
    const query = (program: string, args: string[], added?: object): object => ({
      // The host takes a relative path from the program's directory, as the grant does.
      program:
        /^[^/].*\//.test(program) && directory !== deployment.programDirectory
          ? `./${relative(deployment.programDirectory, resolve(directory, program))}`
          : program,
      arguments: args,
      directory,
      environment: { ...variables.environment, ...added },
      inherit: variables.inherit,
      stdin,
      timeout: options.timeout || undefined,
    });
    let reply: Reply | undefined;
    if (direct) {
      reply = asFromShell(direct[0], directory, yield query(direct[0], direct.slice(1), { PWD: directory }));
    }
    reply ??= yield query(command.file, command.args);
    if (!("error" in reply)) {
      deliver(command, reply);
    }
    return reply;
  };
}

/** `undefined` if only a shell can tell, as for a script with no `#!` line. */
function asFromShell(program: string, directory: string, reply: Reply): Reply | undefined {
  if (!("error" in reply) || kindOf(directory, true) !== constants.S_IFDIR) {
    return reply;
  }
  const failure = SHELL_FAILURES[reply.error];
  if (!failure) {
    return undefined;
  }
  const stderr = Buffer.from(`/bin/sh: 1: ${program}: ${failure[1]}\n`);
  return { status: failure[0], signal: null, timedOut: false, stdout: new Uint8Array(), stderr };
}

/** Writes the outputs that go to descriptors. */
function deliver({ options, stdio }: Command, ended: Ended): void {
  if (ended.timedOut && !["SIGTERM", 15].includes(options.killSignal ?? "SIGTERM")) {
    throw unsupported("ending a command that has timed out with another signal than SIGTERM");
  }
  for (const [channel, output] of [
    [stdio[1], ended.stdout],
    [stdio[2], ended.stderr],
  ] as const) {
    if (typeof channel === "number" && output.length > 0) {
      writeFile(channel, output);
    }
  }
}

export function spawnError(code: string, caller: string, { file, args }: Command): Error {
  const syscall = `${caller} ${file}`;
  return Object.assign(new Error(`${syscall} ${code}`), {
    errno: errnoOf(code),
    code,
    syscall,
    path: file,
    spawnargs: args,
  });
}
