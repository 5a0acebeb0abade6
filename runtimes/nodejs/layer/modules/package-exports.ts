// The maps `exports` and `imports` of a `package.json`.

/** The target of a subpath such as `./feature` or `#name`, or `undefined` if the map does not give it. */
export function mapSubpath(map: unknown, subpath: string, conditions: readonly string[]): string | undefined {
  const entries = isSubpathMap(map) ? map : { ".": map };
  if (Object.hasOwn(entries, subpath) && !subpath.includes("*")) {
    return chooseTarget(entries[subpath], conditions) ?? undefined;
  }
  const patterns = Object.keys(entries).filter((key) => matchPattern(key, subpath) !== undefined);
  const [best] = patterns.sort((one, other) => other.indexOf("*") - one.indexOf("*") || other.length - one.length);
  if (best === undefined) {
    return undefined;
  }
  return chooseTarget(entries[best], conditions)?.replaceAll("*", () => matchPattern(best, subpath) as string);
}

/** The text that the pattern's `*` stands for, if the pattern has one and matches. */
export function matchPattern(pattern: string, text: string): string | undefined {
  const [start = "", end] = pattern.split("*");
  const matches = end !== undefined && text.length >= pattern.length && text.startsWith(start) && text.endsWith(end);
  return matches ? text.slice(start.length, text.length - end.length) : undefined;
}

function isSubpathMap(map: unknown): map is Record<string, unknown> {
  return typeof map === "object" && map !== null && Object.keys(map).some((key) => /^[.#]/.test(key));
}

/** `null` means that the subpath is excluded, and `undefined` that no condition has matched. */
function chooseTarget(target: unknown, conditions: readonly string[]): string | null | undefined {
  if (typeof target === "string" || target === null) {
    return target;
  }
  for (const [condition, nested] of Object.entries(target ?? {})) {
    if (Array.isArray(target) || condition === "default" || conditions.includes(condition)) {
      const chosen = chooseTarget(nested, conditions);
      if (chosen !== undefined) {
        return chosen;
      }
    }
  }
  return undefined;
}
