import { currentContext, enterWith, runIn, runWith, type Context } from "#core";
import { refusal } from "#internal/placeholders";

type Callback<Result = unknown> = (this: unknown, ...args: unknown[]) => Result;

function bindTo<Result>(context: Context, callback: Callback<Result>, self?: unknown): Callback<Result> {
  return function (this: unknown, ...args) {
    return runIn(context, () => callback.apply(self ?? this, args));
  };
}

class AsyncLocalStorage<Store> {
  /** The key of this storage in each context. `disable` replaces it, which forgets every store at once. */
  #key = {};
  readonly #defaultValue: Store | undefined;
  readonly name: string;

  constructor(options: { defaultValue?: Store; name?: string } = {}) {
    this.#defaultValue = options.defaultValue;
    this.name = options.name ?? "";
  }

  static bind<Result>(callback: Callback<Result>): Callback<Result> {
    return bindTo(currentContext(), callback);
  }

  static snapshot(): Callback {
    return bindTo(currentContext(), (callback, ...args) => (callback as Callback)(...args));
  }

  getStore(): Store | undefined {
    const { stores } = currentContext();
    return stores?.has(this.#key) ? (stores.get(this.#key) as Store) : this.#defaultValue;
  }

  run<Result>(store: Store | undefined, callback: Callback<Result>, ...args: unknown[]): Result {
    return runWith(this.#with(store), () => callback(...args));
  }

  exit<Result>(callback: Callback<Result>, ...args: unknown[]): Result {
    return this.run(undefined, callback, ...args);
  }

  enterWith(store: Store): void {
    enterWith(this.#with(store));
  }

  disable(): void {
    this.#key = {};
  }

  #with(store: Store | undefined): Context {
    return { stores: new Map(currentContext().stores).set(this.#key, store) };
  }
}

class AsyncResource {
  readonly #context = currentContext();

  static bind<Result>(callback: Callback<Result>, _type?: string, self?: unknown): Callback<Result> {
    return bindTo(currentContext(), callback, self);
  }

  bind<Result>(callback: Callback<Result>, self?: unknown): Callback<Result> {
    return bindTo(this.#context, callback, self);
  }

  runInAsyncScope<Result>(callback: Callback<Result>, self?: unknown, ...args: unknown[]): Result {
    return runIn(this.#context, () => callback.apply(self, args));
  }

  emitDestroy(): this {
    return this;
  }

  asyncId = missing("AsyncResource.asyncId");
  triggerAsyncId = missing("AsyncResource.triggerAsyncId");
}

function missing(name: string): () => never {
  return refusal(`async_hooks.${name}`, "use `AsyncLocalStorage`");
}

export default {
  AsyncLocalStorage,
  createHook: missing("createHook"),
  executionAsyncId: missing("executionAsyncId"),
  triggerAsyncId: missing("triggerAsyncId"),
  executionAsyncResource: missing("executionAsyncResource"),
  asyncWrapProviders: {},
  AsyncResource,
};
