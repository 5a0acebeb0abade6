// Replaces functions of the SDK.

import { withHelp } from "../../core/errors";

export type Exports = Record<string, unknown>;

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each seam states the types of the function that it wraps
export type AnyFunction = (this: any, ...args: any[]) => any;

export function missingSeam(what: string): Error {
  const error = new Error(`Wardian cannot run this version of @pulumi/pulumi, which lacks ${what}`);
  return withHelp(error, "use a version of @pulumi/pulumi from 3.113 on; if it is newer than Wardian, upgrade Wardian");
}

/** Throws if there is no such function, since the run could then not tell whether the program is complete. */
export function wrap(owner: Exports, name: string, wrapper: (original: AnyFunction) => AnyFunction): void {
  if (typeof owner[name] !== "function") {
    throw missingSeam(`\`${name}\``);
  }
  wrapIfPresent(owner, name, wrapper);
}

/** For a function that only some versions have. */
export function wrapIfPresent(owner: Exports, name: string, wrapper: (original: AnyFunction) => AnyFunction): void {
  const original = owner[name];
  if (typeof original === "function") {
    // The SDK's serializer takes a function's `captureReplacement` in its place.
    owner[name] = Object.assign(wrapper(original as AnyFunction), { captureReplacement: () => original });
  }
}
