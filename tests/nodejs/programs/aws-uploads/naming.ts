const prefixes = { image: "img", text: "txt" } as Record<string, string>;

export function destinationOf(key: string, type: string): string {
  return `${prefixes[type.split("/")[0]] ?? "misc"}/${key}`;
}
