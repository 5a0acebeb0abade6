// `output.js`: follows each `apply` of the program, since any may declare resources.

import { runWith } from "../../core/context";
import { engine, Role } from "../../core/engine";
import { noteThrower } from "../../core/failures";
import { host, type Activity } from "../../core/host";
import { currentSite } from "../../core/sites";
import { noteSecretOpened } from "../secret-names";
import { textsIn } from "../texts";
import { pendingApplies, registrations } from "../unfinished";
import { plainSettings } from "./config";
import { missingSeam, wrap, wrapIfPresent, type Exports } from "./wrap";

export interface Output {
  isKnown: Promise<boolean>;
  isSecret: Promise<boolean>;
  resources(): Set<Record<string, unknown>>;
  promise(withUnknowns?: boolean): Promise<unknown>;
}

type Callback = (value: unknown) => unknown;

export function watchOutputs(exports: Exports): void {
  const prototype = (exports.Output as { prototype?: Exports } | undefined)?.prototype;
  if (!prototype) {
    throw missingSeam("`Output`");
  }
  wrap(
    prototype,
    "apply",
    (original) =>
      function (this: Output, callback: Callback, runsWithUnknowns?: boolean) {
        // A library's function, or a promise's `resolve`, may lead back to the program that passes it.
        const isPrograms = engine.callerRole() !== Role.Library || engine.roleOf(callback) !== Role.Library;
        if (isPrograms) {
          noteOpened(this);
        }
        if (runsWithUnknowns || !isPrograms) {
          return original.call(this, callback, runsWithUnknowns);
        }
        const activity: Activity = { kind: "then", site: currentSite() };
        follow(this, activity);
        const context = {
          site: activity.site,
          activity,
          resource: undefined,
          outputs: undefined,
          acceptsUnknown: false,
        };
        return runWith(context, () => original.call(this, attributing(callback, activity)));
      },
  );
  // Each output has a `promise` of its own, which calls this. It does not say which output, so any may be a secret.
  wrap(exports.Output as Exports, "getPromisedValue", (original) => (promise: unknown, withUnknowns?: boolean) => {
    if (engine.callerRole(1) !== Role.Library) {
      noteSecretOpened();
    }
    return original(promise, withUnknowns);
  });
  wrapIfPresent(exports, "secret", (original) => (value: unknown) => {
    if (typeof value === "string" && !plainSettings.has(value) && engine.callerRole() !== Role.Library) {
      host.conceal(value);
    }
    return original(value);
  });
  wrapIfPresent(exports, "unsecret", (original) => (output: Output) => {
    output.promise(true).then(
      (value) => host.reveal(textsIn(value)),
      () => undefined,
    );
    return original(output);
  });
}

function follow(source: Output, activity: Activity): void {
  const { isKnown } = source;
  pendingApplies.set(activity, isKnown);
  isKnown.then(
    (known) => {
      pendingApplies.delete(activity);
      if (!known) {
        host.skipped(activity, ...originOf(source));
      }
    },
    () => pendingApplies.delete(activity),
  );
}

/** The program is about to get this output's value, which may be a secret. */
function noteOpened(source: Output): void {
  source.isSecret.then(
    (isSecret) => isSecret && noteSecretOpened(),
    () => undefined,
  );
}

/** The resource and the property that an output is, if it is one. */
function originOf(output: Output): [entity: number | undefined, property: string] {
  for (const resource of output.resources()) {
    const property = Object.keys(resource).find((name) => resource[name] === output);
    if (property !== undefined) {
      return [registrations.get(resource)?.entity, property];
    }
  }
  return [undefined, ""];
}

/** Notes each error that comes out of the callback as its own. */
function attributing(callback: Callback, activity: Activity): Callback {
  return (value) => {
    try {
      const result = callback(value);
      if (result instanceof Promise) {
        result.catch((error) => noteThrower(error, activity));
      }
      return result;
    } catch (error) {
      noteThrower(error, activity);
      throw error;
    }
  };
}
