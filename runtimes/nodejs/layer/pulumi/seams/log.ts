// `log/index.js`: a logged error fails the run. A program often returns after one, and the engine would delete the rest.

import { withHelp } from "../../core/errors";
import { wrapIfPresent, type Exports } from "./wrap";

let first: Error | undefined;

/** An error with the stack of the first call that logged one. */
export function firstLoggedError(): Error | undefined {
  return first;
}

export function watchLoggedErrors(exports: Exports): void {
  wrapIfPresent(exports, "error", (original) => (...args) => {
    first ??= withHelp(new Error("the program logged an error"), "use `pulumi.log.warn` if the update is to go on");
    return original(...args);
  });
}
