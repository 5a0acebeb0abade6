// The natives that look inside QuickJS. They are in `engine/quickjs`.

import type { Context } from "./context";
import { nativeGroup } from "./natives";

/** A place in a script as QuickJS ran it, before any source map. Lines and columns count from 1. */
export type Position = [script: string, line: number, column: number];

/** Whose code a script is. */
export const enum Role {
  /** The layer, Pulumi's SDK, or a package that does not use Pulumi. */
  Library = 0,
  /** A package that depends on Pulumi, and so may declare resources. */
  Component = 1,
  User = 2,
}

/** What waits for a promise to be fulfilled. */
export interface Reaction {
  handler: unknown;
  /** The promise that gets the handler's result. An `await` has none. */
  result: Promise<unknown> | undefined;
  context: Context | undefined;
}

export interface PromiseDescription {
  state: "pending" | "fulfilled" | "rejected";
  result: unknown;
  reactions: Reaction[];
  /** The context in which a pending promise was made. */
  context: Context | undefined;
  /** The program's innermost line at `new Promise`. Other ways to make a promise have none. */
  origin?: Position;
}

/** A function, a generator, or the continuation of an async function. */
export interface CodeDescription {
  role?: Role;
  /** Where a function starts, or where suspended code has stopped. */
  position?: Position;
  isSuspended?: true;
  /** The objects in its variables. */
  held: object[];
  /** The promise that this is the `resolve` of. */
  resolves?: Promise<unknown>;
  /** The promises that get the result of suspended code. */
  results: Promise<unknown>[];
}

/** What the engine calls. */
export interface Hooks {
  markPosition(): void;
  trackRejection(promise: Promise<unknown>, reason: unknown, isHandled: boolean): void;
  /** The text that a script was compiled from. */
  scriptText(script: string): string;
  resolveModule(importer: string, specifier: string): string;
  declareModule(name: string): void;
}

interface Engine {
  setHooks(hooks: Hooks): void;
  setRole(script: string, role: Role): void;
  /** The innermost frames of the user's scripts. */
  programFrames(limit: number): Position[];
  /** The role of the code that has called the function which asks, or of the code `skipped` calls further out. */
  callerRole(skipped?: number): Role;
  getContext(): Context | undefined;
  setContext(context: Context | undefined): void;
  /** Runs microtasks until none is left. */
  runJobs(): void;
  /**
   * The pending promises that have a waiter. It leaves out one that was made in a context with a `resource`, and that
   * has waiters only in that same context. The SDK makes some hundreds of those for each resource.
   */
  awaitedPromises(): Promise<unknown>[];
  describePromise(value: unknown): PromiseDescription | undefined;
  roleOf(value: unknown): Role;
  describeCode(value: unknown): CodeDescription | undefined;
  capturedVariables(value: unknown): Record<string, unknown>;
  boundParts(value: unknown): [target: object, self: unknown, ...args: unknown[]] | undefined;
  proxyParts(value: unknown): [target: object, handler: object] | undefined;
  /** An object's internal class, such as `Map`, `Date`, `Proxy` or `Module`. */
  className(value: unknown): string | undefined;
  /** What an iterator of a `Map` or a `Set` has left. With pairs, keys and values alternate. */
  previewIterator(value: unknown): [items: unknown[], hasPairs: boolean] | undefined;
  /** The program's last match: the ranges of the whole, of the first nine groups, and of the last if there are more. */
  lastMatch(): [input?: string, ...ranges: [start: number, end: number][]];
  importMeta(module: string): Record<string, unknown>;
  /** Returns `undefined` if the module is being evaluated further up the stack. */
  evaluateModule(module: string): Promise<void> | undefined;
  moduleNamespace(module: string): Record<string, unknown>;
}

export const engine = nativeGroup<Engine>("engine");
