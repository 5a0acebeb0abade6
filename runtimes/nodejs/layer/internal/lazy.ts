// Properties and functions whose code is loaded when they are first used.

/** Defines a property that becomes a plain, writable one when it is first read or set. */
export function defineLazy(object: object, name: PropertyKey, compute: () => unknown, enumerable = true): void {
  const settle = (target: object, value: unknown): unknown => {
    Reflect.defineProperty(target, name, { value, writable: true, enumerable, configurable: true });
    return value;
  };
  Object.defineProperty(object, name, {
    enumerable,
    configurable: true,
    get: () => settle(object, compute()),
    set(this: object, value: unknown): void {
      settle(this, value);
    },
  });
}

/** Functions that pass their calls on to those of the same names in a module, which the first call loads. */
export function forwarders<Module, Name extends keyof Module & string>(
  load: () => Module,
  names: Name[],
): Pick<Module, Name> {
  const functions: Record<string, unknown> = {};
  for (const name of names) {
    functions[name] = {
      [name](this: unknown, ...args: unknown[]): unknown {
        return Reflect.apply(load()[name] as () => unknown, this, args);
      },
    }[name];
  }
  return functions as Pick<Module, Name>;
}
