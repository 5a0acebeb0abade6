// What the SDK has begun and not finished. The program is not complete while any of it is left.

import type { PendingOutputs, Registration } from "../core/context";
import type { Activity } from "../core/host";

/** The registration of each of the SDK's resource objects. */
export const registrations = new WeakMap<object, Registration>();

/** The resources that have not been sent. One that a failure has ended may still be here. */
export const drafts = new Set<Registration>();

export const pendingOutputs = new Set<PendingOutputs>();

/** The program's `apply` callbacks that have neither run nor been skipped, each with the promise that it waits for. */
export const pendingApplies = new Map<Activity, Promise<unknown>>();

export const main: {
  /** Settles when the stack's outputs have. */
  promise: Promise<unknown> | undefined;
  isSettled: boolean;
  /** What the program has exported, once its top level has run. */
  exports: unknown;
} = { promise: undefined, isSettled: false, exports: undefined };
