// `runtime/invoke.js`: gives each invoke and method call the user's line.

import { runWith } from "../../core/context";
import { currentSite } from "../../core/sites";
import { wrap, wrapIfPresent, type AnyFunction, type Exports } from "./wrap";

export function watchInvokes(exports: Exports): void {
  wrap(exports, "invoke", located(false));
  wrapIfPresent(exports, "invokeSingle", located(false));
  for (const name of ["invokeOutput", "invokeSingleOutput", "call", "callSingle"]) {
    wrapIfPresent(exports, name, located(true));
  }
}

function located(acceptsUnknown: boolean): (original: AnyFunction) => AnyFunction {
  return (original) =>
    (...args) =>
      runWith({ site: currentSite(), acceptsUnknown }, () => original(...args));
}
