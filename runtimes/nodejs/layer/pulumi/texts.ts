/** The strings, numbers and keys in a value, as text. A resource in it is passed over. */
export function textsIn(value: unknown): string[] {
  const texts: string[] = [];
  const reached = new Set([value]);
  for (const part of reached) {
    if (typeof part === "string" || typeof part === "number") {
      texts.push(String(part));
    } else if (typeof part === "object" && part !== null && !("__pulumiResource" in part)) {
      Object.entries(part).forEach(([key, nested]) => reached.add(key).add(nested));
    }
  }
  return texts;
}
