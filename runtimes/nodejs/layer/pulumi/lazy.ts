// Modules that the SDK imports at its start, and that few programs use.

type Exports = Record<PropertyKey, unknown>;

/**
 * Stands for a module until one of its exports is used.
 *
 * TypeScript's import helpers copy every export of a module that does not say `__esModule`. So this says it, and does
 * the helpers' work of giving a CommonJS module a default export.
 */
export function lazyModule(load: () => unknown): object {
  let loaded: Exports | undefined;
  const exports = (): Exports => (loaded ??= load() as Exports);
  return new Proxy(
    {},
    {
      get(_, name) {
        if (name === "__esModule") {
          return true;
        }
        return name === "default" && !exports().__esModule ? exports() : exports()[name];
      },
      set: (_, name, value) => Reflect.set(exports(), name, value),
      has: (_, name) => name in exports(),
      ownKeys: () => Reflect.ownKeys(exports()),
      getOwnPropertyDescriptor(_, name) {
        const descriptor = Reflect.getOwnPropertyDescriptor(exports(), name);
        return descriptor && { ...descriptor, configurable: true };
      },
    },
  );
}
