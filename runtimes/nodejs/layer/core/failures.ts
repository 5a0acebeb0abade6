// Turns uncaught errors into the host's failures, one for each cause.

import { builtin } from "./builtins";
import { currentContext, type Context, type Registration } from "./context";
import { Role } from "./engine";
import { helpFor, positionFor } from "./errors";
import { host, type Activity, type Failure, type Site } from "./host";
import { roleOfScript } from "./scripts";
import { siteInSource, siteOf } from "./sites";
import { framesOf } from "./stack-traces";

/** How far a chain of `cause`s is followed. */
const MAX_CAUSES = 8;

/** The failure of each error that has been reported. One error rejects every output that depends on it. */
const reported = new Map<unknown, number>();

/** The host's failures that the program was given as errors. The SDK passes on only their text. */
const delivered = new Map<string, number>();

/** The failed queries that no uncaught error has come from so far. */
const possiblyHandled = new Set<number>();

/** The callback that each error came out of, and its text then. The SDK adds to the text as the error passes. */
const throwers = new Map<unknown, { activity: Activity; text: string }>();

let first: number | undefined;

/** The failure that doomed the run, if there is one. */
export function firstFailure(): number | undefined {
  return first;
}

/** Notes a failure that the program is about to get as an error. Only a query's can be handled. */
export function noteHostFailure({ id, message }: Failure, isQuery: boolean): void {
  delivered.set(message, id);
  if (isQuery) {
    possiblyHandled.add(id);
  } else {
    first ??= id;
  }
}

/** Notes an error that stands for the denial which the host has just reported. */
export function noteDenial<Thrown extends Error>(error: Thrown): Thrown {
  // The host answers the first failure after a denial with the denial's own. It reports each denial only once.
  if (!delivered.has(error.message)) {
    noteHostFailure({ id: newFailure(error, currentContext()), message: error.message }, false);
  }
  return error;
}

/** Tells the host that the program has handled each failed query that caused no uncaught error. */
export function recoverHandledFailures(): void {
  for (const failure of possiblyHandled) {
    host.recover(failure);
  }
  for (const [message, failure] of delivered) {
    if (possiblyHandled.has(failure)) {
      delivered.delete(message);
    }
  }
  possiblyHandled.clear();
}

/** Notes that an error came out of a callback, in case nothing catches it. */
export function noteThrower(error: unknown, activity: Activity): void {
  if (!throwers.has(error)) {
    throwers.set(error, { activity, text: describe(error) });
  }
}

/** Fails the run with an error that nothing caught in `context`, unless its cause has a report already. */
export function reportError(error: unknown, context: Context = currentContext()): number {
  const failure = earlierFailure(error) ?? newFailure(error, context);
  reported.set(error, failure);
  possiblyHandled.delete(failure);
  first ??= failure;
  return failure;
}

/** A failure of the error's own, which the host may yet let pass, as it does for a hook that ignores errors. */
export function newFailure(error: unknown, context: Context): number {
  const ownSite = siteOfError(error);
  const { activity, text } = throwers.get(error) ?? { activity: activityIn(context, ownSite), text: describe(error) };
  const help = helpFor(error);
  const message = help ? `${text}\nhelp: ${help}` : text;
  return host.fail(message, ownSite ?? activity.site ?? context.site, activity);
}

/** Tells the host that a failure keeps a resource from being sent. It does nothing to one that has been sent. */
export function withdraw(resource: Registration, failure: number): void {
  if (resource.state === "draft" && resource.entity !== undefined) {
    resource.state = "ended";
    host.withdraw(resource.entity, failure);
  }
}

/** The failure that an error or one of its causes has, or whose text it repeats. */
function earlierFailure(error: unknown): number | undefined {
  for (let depth = 0; depth < MAX_CAUSES; depth++) {
    const failure = reported.get(error) ?? (error instanceof Error ? quotedIn(String(error.message)) : undefined);
    if (failure !== undefined || !(error instanceof Error) || error.cause === undefined) {
      return failure;
    }
    error = error.cause;
  }
  return undefined;
}

function quotedIn(text: string): number | undefined {
  for (const [message, failure] of delivered) {
    if (message !== "" && text.includes(message)) {
      return failure;
    }
  }
  return undefined;
}

function activityIn(context: Context, ownSite: Site | undefined): Activity {
  // The SDK has found fault with a resource, after its constructor has returned.
  if (context.resource && !ownSite) {
    return { kind: "relay", site: context.resource.site };
  }
  return context.activity ?? { kind: "main", site: undefined };
}

function siteOfError(error: unknown): Site | undefined {
  const position = positionFor(error);
  if (position) {
    return siteInSource(position);
  }
  const frames = typeof error === "object" && error !== null ? framesOf(error) : [];
  const frame = frames.find(({ position }) => roleOfScript(position[0]) === Role.User);
  return frame && siteOf(frame.position);
}

function describe(error: unknown): string {
  try {
    if (!(error instanceof Error)) {
      return typeof error === "string" ? error : builtin("util").inspect(error);
    }
    const text = error.name === "Error" && error.message ? String(error.message) : String(error);
    return error.cause instanceof Error ? `${text}: ${error.cause.message}` : text;
  } catch {
    return "an error that cannot be shown";
  }
}
