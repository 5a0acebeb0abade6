// The async context. The engine carries it from the code that makes a `then` or an `await` to the code that follows.

import { engine } from "./engine";
import type { Activity, Site } from "./host";

/** A resource, from its constructor to the engine's reply. */
export interface Registration {
  /** Set when the SDK has accepted the resource. */
  entity: number | undefined;
  site: Site | undefined;
  state: "draft" | "sent" | "ended";
  /** The inputs and the options, until they are sent. */
  inputs: unknown;
  options: unknown;
  /** Whether the engine skipped its step, so that its outputs are unknown even in an update. */
  isUnknown: boolean;
}

/** The outputs of a component or the stack, until they are sent. */
export interface PendingOutputs {
  site: Site | undefined;
  outputs: unknown;
  /** The outputs are registered after their component. */
  owner: Registration | undefined;
}

export interface Context {
  /** The user's line that led here, for code that runs with no frame of the user's on the stack. */
  readonly site?: Site;
  /** The callback of the user's that this code is part of. */
  readonly activity?: Activity;
  /** The engine's call that this code is serving. */
  readonly call?: number;
  readonly resource?: Registration;
  readonly outputs?: PendingOutputs;
  /** Whether the result of the invoke that this code makes goes into an output. */
  readonly acceptsUnknown?: boolean;
  /** The value of each `AsyncLocalStorage`. */
  readonly stores?: ReadonlyMap<object, unknown>;
}

const EMPTY: Context = {};

export function currentContext(): Context {
  return engine.getContext() ?? EMPTY;
}

export function runIn<Result>(context: Context, body: () => Result): Result {
  const outer = engine.getContext();
  engine.setContext(context);
  try {
    return body();
  } finally {
    engine.setContext(outer);
  }
}

/** Runs `body` in the current context with some changes. */
export function runWith<Result>(changes: Context, body: () => Result): Result {
  return runIn({ ...currentContext(), ...changes }, body);
}

/** Changes the context for the rest of the running task, and for all that follows from it. */
export function enterWith(changes: Context): void {
  engine.setContext({ ...currentContext(), ...changes });
}
