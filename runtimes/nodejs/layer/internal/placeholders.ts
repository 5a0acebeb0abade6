// Exports that cost nothing until they are used, and exports that only throw.
//
// TypeScript's `import * as fs` reads every export, so a getter would not put off the loading of `stream`.

import { unsupported } from "#core";

type Class = abstract new (...args: never[]) => unknown;

export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** A function that throws when it is called or constructed. A class may extend it. `name` is such as `net.connect`. */
export function refusal(name: string, help?: string): () => never {
  function refuse(): never {
    throw unsupported(`\`${name}\``, help);
  }
  return Object.defineProperty(refuse, "name", { value: name.split(".").at(-1) });
}

/** A `refusal` for each of a module's exports in `names`, which white space separates. */
export function refusals(module: string, names: string, help?: string): Record<string, () => never> {
  return Object.fromEntries(words(names).map((name) => [name, refusal(`${module}.${name}`, help)]));
}

/** Stands for the class that `load` returns, which is called when the class is first used. */
export function lazyClass<Loaded extends Class>(load: () => Loaded): Loaded {
  let loaded: Loaded | undefined;
  const real = (): Loaded => {
    if (!loaded) {
      loaded = load();
      loaded.prototype.constructor = proxy;
    }
    return loaded;
  };
  // A bound function can be constructed, and has no `prototype` that the proxy would have to agree with.
  const proxy = new Proxy(function () {}.bind(null) as unknown as Loaded, {
    get: (_, key) => Reflect.get(real(), key),
    set: (_, key, value) => Reflect.set(real(), key, value),
    has: (_, key) => key in real(),
    getPrototypeOf: () => Object.getPrototypeOf(real()),
    apply: (_, receiver, args) => Reflect.apply(real(), receiver, args),
    construct: (_, args, subclass) => Reflect.construct(real(), args, subclass) as object,
  });
  return proxy;
}

/**
 * Makes a class inherit from the class that `load` returns, which is called when an inherited member is first used.
 *
 * `prepare` is then given the object that the member is asked of, to run the base's constructor on it.
 */
export function extendLazily(subclass: Class, load: () => Class, prepare: (instance: object) => void): void {
  const bridge = new Proxy(
    {},
    {
      get(_, key, receiver) {
        if (!(key in load().prototype)) {
          return undefined;
        }
        prepare(receiver);
        return Reflect.get(load().prototype, key, receiver);
      },
      has: (_, key) => key in load().prototype,
      getPrototypeOf: () => load().prototype,
    },
  );
  Object.setPrototypeOf(subclass.prototype, bridge);
}
