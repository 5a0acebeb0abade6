// Which pending promise waits for which, read from the engine's lists of reactions.

import type { Registration } from "../core/context";
import { engine, Role, type CodeDescription, type Position, type Reaction } from "../core/engine";
import { memoize } from "../core/memoize";

export type AnyPromise = Promise<unknown>;

/** Code of the program that is to run when a promise is fulfilled: the rest of an async function, or a callback. */
export interface Continuation {
  awaited: AnyPromise;
  position: Position;
  /** The promises that are settled with its result. */
  results: AnyPromise[];
}

/** How many closures deep a callback is searched for a `resolve` that it could call. */
const SEARCH_DEPTH = 3;

/** A queue of waiters is a short list of functions, or of lists of them. */
const QUEUE_DEPTH = 2;
const QUEUE_LENGTH = 64;

function functionsIn(values: unknown[], depth: number): unknown[] {
  return values.slice(0, QUEUE_LENGTH).flatMap((value) => {
    if (typeof value === "function") {
      return [value];
    }
    return depth > 0 && engine.className(value) === "Array" ? functionsIn(value as unknown[], depth - 1) : [];
  });
}

function add<Key, Value>(map: Map<Key, Value[]>, key: Key, value: Value): void {
  const values = map.get(key);
  if (values) {
    values.push(value);
  } else {
    map.set(key, [value]);
  }
}

export class PromiseGraph {
  /** For a promise, those whose fulfilment settles it or runs the code that does. */
  readonly sources = new Map<AnyPromise, AnyPromise[]>();

  /** For a promise, those whose fulfilment runs code that holds its `resolve`, and may or may not call it. */
  readonly possibleSources = new Map<AnyPromise, AnyPromise[]>();

  /** The promises that the SDK waits for on behalf of each resource. */
  readonly awaitedFor = new Map<Registration, AnyPromise[]>();

  readonly continuations: Continuation[] = [];

  readonly #dependents = new Map<AnyPromise, AnyPromise[]>();

  /** The promises that were in a race which another has won. */
  readonly #losers = new Set<AnyPromise>();

  readonly #describe = memoize((value: unknown) => engine.describeCode(value));

  constructor() {
    for (const promise of engine.awaitedPromises()) {
      for (const reaction of engine.describePromise(promise)?.reactions ?? []) {
        this.#addReaction(promise, reaction);
      }
    }
  }

  #addReaction(awaited: AnyPromise, { handler, result, context }: Reaction): void {
    if (context?.resource) {
      add(this.awaitedFor, context.resource, awaited);
    }
    const code = this.#describe(handler);
    if (code?.resolves && engine.describePromise(code.resolves)?.state !== "pending") {
      this.#losers.add(awaited);
    }
    const runner = code && this.#runnerOf(code);
    const resolvers = [handler, ...(code ? this.#resolversOf(code, runner) : [])];
    const results = [...(result ? [result] : []), ...(runner?.results ?? []), ...this.#resolvedBy(resolvers)];
    for (const dependent of results) {
      add(this.sources, dependent, awaited);
      add(this.#dependents, awaited, dependent);
    }
    for (const dependent of this.settledBy(handler)) {
      add(this.possibleSources, dependent, awaited);
    }
    if (runner?.position && (runner.role ?? Role.Library) !== Role.Library) {
      this.continuations.push({ awaited, position: runner.position, results });
    }
  }

  /**
   * The code that a handler runs. That is the handler itself, unless it only drives other code: the engine's own
   * handlers drive an async generator or a `finally` callback, and TypeScript's `__awaiter` drives a generator.
   */
  #runnerOf(handler: CodeDescription): CodeDescription | undefined {
    if (handler.isSuspended) {
      return handler;
    }
    const held = handler.held.map(this.#describe);
    return held.find((code) => code?.isSuspended) ?? (handler.position ? handler : held.find((code) => code?.position));
  }

  /** The functions that a handler is sure to give its result to. */
  #resolversOf(handler: CodeDescription, runner: CodeDescription | undefined): unknown[] {
    if (!handler.position) {
      // A native handler, such as `Promise.all`'s, holds its `resolve` directly.
      return handler.held;
    }
    if (runner === handler) {
      return [];
    }
    // `__awaiter` holds its `resolve` in the function that steps the generator.
    const steps = handler.held.map(this.#describe).filter((code) => !code?.isSuspended);
    return steps.flatMap((step) => step?.held ?? []);
  }

  #resolvedBy(functions: unknown[]): AnyPromise[] {
    return functions.flatMap((value) => this.#describe(value)?.resolves ?? []);
  }

  /** The promises whose `resolve` a callback holds, itself or through the closures that it holds. */
  settledBy(callback: unknown): AnyPromise[] {
    const reached = new Set([callback]);
    for (let depth = 0; depth < SEARCH_DEPTH; depth++) {
      for (const value of [...reached]) {
        functionsIn(this.#describe(value)?.held ?? [], QUEUE_DEPTH).forEach((inner) => reached.add(inner));
      }
    }
    return this.#resolvedBy([...reached]);
  }

  /** Whether a continuation's result was to go into a race that is over. It stays pending, and that is no fault. */
  hasLostRace({ results }: Continuation): boolean {
    if (this.#losers.size === 0) {
      return false;
    }
    const reached = new Set(results);
    for (const promise of reached) {
      if (this.#losers.has(promise)) {
        return true;
      }
      this.#dependents.get(promise)?.forEach((dependent) => reached.add(dependent));
    }
    return false;
  }
}
