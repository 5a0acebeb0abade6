// The asynchronous forms of a function. Its work is done at once, so that a denial has the caller's line. Only its
// result comes later, as a task of its own.

import { defer } from "#core";
import { checkCallback } from "#internal/argument-checks";

export type Operation = (...args: never[]) => unknown;

/** Bad arguments are thrown at the caller. Other errors go to the callback. */
function isForCallback(error: unknown): error is Error {
  const { syscall, code } = error as NodeJS.ErrnoException;
  return syscall !== undefined || code === "ABORT_ERR" || /^ERR_(FS|DIR)_/.test(code ?? "");
}

/** `extra` gives the callback's arguments that follow the result. */
export function withCallback(
  operation: Operation,
  extra?: (args: unknown[]) => unknown[],
): (...args: unknown[]) => void {
  return (...args) => {
    while (args.length > 0 && args.at(-1) === undefined) {
      args.pop();
    }
    const callback = checkCallback(args.pop(), "cb");
    try {
      const result = operation(...(args as never[]));
      const results = result === undefined ? [] : [result, ...(extra?.(args) ?? [])];
      defer(() => callback(null, ...results));
    } catch (error) {
      if (!isForCallback(error)) {
        throw error;
      }
      defer(() => callback(error));
    }
  };
}

export function later<Result>(work: () => Result): Promise<Result> {
  return new Promise((resolve, reject) => {
    try {
      const result = work();
      defer(() => resolve(result));
    } catch (error) {
      defer(() => reject(error));
    }
  });
}
