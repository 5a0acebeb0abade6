// Puts the layer's functions in the place of the engine's.

/** The functions that stand in for V8's native ones. */
export const standIns = new WeakSet<object>();

export function replace<Target extends object>(
  target: Target,
  methods: ThisType<Target> & Record<string, object>,
): void {
  for (const name in methods) {
    standIns.add(methods[name] as object);
    Object.defineProperty(target, name, { value: methods[name], writable: true, configurable: true });
  }
}
