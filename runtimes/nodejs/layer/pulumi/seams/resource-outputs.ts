// `runtime/rpc.js`: the outputs of a resource.

import { currentContext, runIn, type Context } from "../../core/context";
import { registrations } from "../unfinished";
import { wrap, type Exports } from "./wrap";

type Resolver = (value: unknown, isKnown: boolean, isSecret: boolean, ...rest: unknown[]) => void;
type Resolvers = Record<string, Resolver>;

/** The SDK's function that gives `owner` an output for each key, and returns the means to resolve each. */
type Transfer = (owner: object, label: string, inputs: object) => Resolvers;

export function watchResourceOutputs(exports: Exports, require: (specifier: string) => unknown): void {
  wrap(exports, "transferProperties", (original: Transfer) => (resource: Exports, label: string, inputs: object) => {
    const { prototype } = (require("../output") as { Output: { prototype: object } }).Output;
    const source = { transfer: original, resource, label, context: currentContext() };
    const resolvers: Resolvers = {};
    for (const name of Object.keys(inputs)) {
      if (name in resource || name in [] || name === "id" || name === "0") {
        Object.assign(resolvers, original(resource, label, { [name]: undefined }));
      } else {
        const lazy = new LazyOutput(source, name);
        resource[name] = new Proxy(Object.create(prototype), lazy);
        resolvers[name] = (...args) => lazy.resolve(args);
      }
    }
    return resolvers;
  });

  // An older SDK does not read that a step was skipped, and would run each `apply` on `undefined`.
  wrap(exports, "resolveProperties", (original) => (...args) => {
    const [resource, resolvers, , , outputs] = args as [object, Resolvers, string, string, object];
    if (registrations.get(resource)?.isUnknown) {
      for (const name of Object.keys(resolvers).filter((name) => !Object.hasOwn(outputs, name))) {
        resolvers[name]?.(undefined, false, false);
      }
    }
    return original(...args);
  });
}

interface Source {
  transfer: Transfer;
  resource: object;
  label: string;
  context: Context;
}

/**
 * Has the SDK make an output only when the program first touches it. A resource has dozens, each of some twenty
 * promises, and a program reads two or three. An output is a proxy in any case, so nothing can tell.
 */
class LazyOutput implements ProxyHandler<object> {
  readonly #source: Source;
  readonly #name: string;
  #output: object | undefined;
  #resolver: Resolver | undefined;
  #resolution: Parameters<Resolver> | undefined;

  constructor(source: Source, name: string) {
    this.#source = source;
    this.#name = name;
  }

  resolve(resolution: Parameters<Resolver>): void {
    if (this.#resolver) {
      this.#resolver(...resolution);
    } else {
      this.#resolution ??= resolution;
    }
  }

  #real(target: object): object {
    if (!this.#output) {
      const { transfer, resource, label, context } = this.#source;
      // The SDK takes a list of resources as an output's owner too, and a list is a place to put the output.
      const owner = [resource];
      runIn(context, () => {
        this.#resolver = transfer(owner, label, { [this.#name]: undefined })[this.#name];
        if (this.#resolution) {
          this.resolve(this.#resolution);
        }
      });
      this.#output = Reflect.get(owner, this.#name) as object;
      // A snapshot and `util.inspect` look at a proxy's target.
      Object.assign(target, this.#output);
    }
    return this.#output;
  }

  get(target: object, key: PropertyKey): unknown {
    return Reflect.get(this.#real(target), key);
  }

  set(target: object, key: PropertyKey, value: unknown): boolean {
    return Reflect.set(this.#real(target), key, value);
  }

  has(target: object, key: PropertyKey): boolean {
    return Reflect.has(this.#real(target), key);
  }

  ownKeys(target: object): (string | symbol)[] {
    return Reflect.ownKeys(this.#real(target));
  }

  getOwnPropertyDescriptor(target: object, key: PropertyKey): PropertyDescriptor | undefined {
    return Reflect.getOwnPropertyDescriptor(this.#real(target), key);
  }
}
