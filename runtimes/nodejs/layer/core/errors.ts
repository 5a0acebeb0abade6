// Errors that the layer throws.

import type { Position } from "./engine";

/** An error with one of Node's codes, such as `ERR_INVALID_ARG_TYPE`. */
export function codedError(
  code: string,
  message: string,
  Kind: new (message: string) => Error = Error,
): Error & { code: string } {
  return Object.assign(new Kind(message), { code });
}

/**
 * The error for something that Node.js has and the sandbox lacks, or has only with other results.
 *
 * `what` is the subject of the sentence, such as "`net.connect`". `help` says what to do, and becomes the report's help.
 */
export function unsupported(what: string, help?: string): Error {
  const error = codedError("ERR_WARDIAN_UNSUPPORTED", `${what} is not available in Wardian's sandbox`);
  return withHelp(error, help ?? "do without it, or run this program with `runtime: nodejs`");
}

const helpTexts = new WeakMap<object, string>();

/** Sets the help of the report that is made if nothing catches the error. */
export function withHelp<Thrown extends object>(error: Thrown, help: string): Thrown {
  helpTexts.set(error, help);
  return error;
}

export function helpFor(error: unknown): string | undefined {
  return helpTexts.get(error as object);
}

const positions = new WeakMap<object, Position>();

/** Sets the place in a source file at which an error is reported, for one that no running line has caused. */
export function withPosition<Thrown extends object>(error: Thrown, position: Position): Thrown {
  positions.set(error, position);
  return error;
}

export function positionFor(error: unknown): Position | undefined {
  return positions.get(error as object);
}
