// `runtime/callbacks.js`: gives each transform and hook the user's line, and keeps the errors that they throw.

import { runWith } from "../../core/context";
import { engine, Role } from "../../core/engine";
import type { Activity } from "../../core/host";
import { currentSite, siteOf } from "../../core/sites";
import { noteThrown } from "../callbacks";
import { wrapIfPresent, type AnyFunction, type Exports } from "./wrap";

/** The methods of the SDK's server that take a function, and those that take a hook, which has one. */
const TAKE_FUNCTIONS = ["registerTransform", "registerStackInvokeTransformAsync", "registerStateMigration"];
const TAKE_HOOKS = ["registerResourceHook", "registerErrorHook"];

export function watchCallbacks(exports: Exports): void {
  const server = (exports.CallbackServer as { prototype: Exports } | undefined)?.prototype ?? {};
  for (const name of TAKE_FUNCTIONS) {
    wrapIfPresent(
      server,
      name,
      (original) =>
        function (this: object, callback: AnyFunction) {
          return original.call(this, watched(callback, false));
        },
    );
  }
  for (const name of TAKE_HOOKS) {
    wrapIfPresent(
      server,
      name,
      (original) =>
        function (this: object, hook: { callback: AnyFunction }) {
          const callback = watched(hook.callback.bind(hook), true, hook.callback);
          return original.call(this, Object.assign(Object.create(hook), { callback }));
        },
    );
  }
  // These requests leave later, when no frame of the user's is on the stack.
  for (const name of ["registerStackTransform", "registerStackInvokeTransform", ...TAKE_HOOKS]) {
    wrapIfPresent(
      server,
      name,
      (original) =>
        function (this: object, argument: unknown) {
          return runWith({ site: currentSite() }, () => original.call(this, argument));
        },
    );
  }
}

/** `written` is the function as the user wrote it. */
function watched(callback: AnyFunction, isHook: boolean, written = callback): AnyFunction {
  const { role, position } = engine.describeCode(written) ?? {};
  const activity: Activity = {
    kind: "callback",
    site: role === Role.User && position ? siteOf(position) : currentSite(),
  };
  const run = async (args: unknown[]): Promise<unknown> => {
    try {
      return await callback(...args);
    } catch (error) {
      noteThrown(error, isHook);
      throw error;
    }
  };
  return (...args) => runWith({ site: activity.site, activity }, () => run(args));
}
