// The entries of arrays and collections, as `util.inspect` shows them.

import { engine, unsupported } from "#core";
import { layOut } from "./layout";
import { indented, type State } from "./options";
import { plural } from "./primitives";
import { formatProperty, formatValue } from "./values";

export const isIndex = (key: PropertyKey): boolean =>
  typeof key === "string" && /^(0|[1-9]\d*)$/.test(key) && Number(key) < 2 ** 32 - 1;

function limited<Item>(state: State, items: ArrayLike<Item>, format: (item: Item) => string): string[] {
  const count = Math.min(Math.max(0, state.maxArrayLength), items.length);
  const entries = indented(state, 2, () => Array.from({ length: count }, (_, index) => format(items[index] as Item)));
  return count < items.length ? [...entries, `... ${plural(items.length - count, "more item")}`] : entries;
}

export function arrayEntries(state: State, array: ArrayLike<unknown>, level: number): string[] {
  const entries: string[] = [];
  let indices: number[] | undefined;
  let index = 0;
  while (index < array.length && entries.length < state.maxArrayLength) {
    if (Object.hasOwn(array, index)) {
      entries.push(formatProperty(state, array, String(index), level, "item"));
      index++;
    } else {
      indices ??= Object.keys(array).filter(isIndex).map(Number);
      const next = indices.find((present) => present > index) ?? array.length;
      entries.push(state.stylize(`<${plural(next - index, "empty item")}>`, "undefined"));
      index = next;
    }
  }
  return index < array.length ? [...entries, `... ${plural(array.length - index, "more item")}`] : entries;
}

export function typedArrayEntries(state: State, array: Uint8Array, level: number): string[] {
  const entries = limited(state, array, (item) => formatValue(state, item, level));
  if (state.showHidden) {
    for (const key of ["BYTES_PER_ELEMENT", "length", "byteLength", "byteOffset"] as const) {
      entries.push(`[${key}]: ${formatValue(state, array[key], level)}`);
    }
    entries.push(`[buffer]: ArrayBuffer { [byteLength]: ${formatValue(state, array.buffer.byteLength, level)} }`);
  }
  return entries;
}

export function setEntries(state: State, set: object, level: number): string[] {
  return limited(state, [...Set.prototype.values.call(set)], (item) => formatValue(state, item, level));
}

export function mapEntries(state: State, map: object, level: number): string[] {
  const format = (pair: unknown[]): string => pair.map((part) => formatValue(state, part, level)).join(" => ");
  return limited(state, [...Map.prototype.entries.call(map)], format);
}

export function iteratorEntries(state: State, iterator: object, level: number): string[] {
  const [items = [], hasPairs] = engine.previewIterator(iterator) ?? [];
  if (!hasPairs) {
    return limited(state, items, (item) => formatValue(state, item, level));
  }
  const pairs = Array.from({ length: items.length / 2 }, (_, index) => items.slice(index * 2, index * 2 + 2));
  return limited(state, pairs, (pair) => {
    const entries = pair.map((part) => formatValue(state, part, level));
    return layOut(state, { base: "", open: "[", close: "]", entries }, level);
  });
}

export function weakEntries(state: State): string[] {
  if (state.showHidden) {
    throw unsupported("Showing the entries of a `WeakMap` or a `WeakSet`", "inspect it without `showHidden` or `%o`");
  }
  return [state.stylize("<items unknown>", "special")];
}

export function bufferEntries(state: State, buffer: ArrayBuffer): string[] {
  if (buffer.detached) {
    return [state.stylize("(detached)", "special")];
  }
  const shown = new Uint8Array(buffer).subarray(0, Math.max(0, state.maxArrayLength));
  const digits = Array.from(shown, (byte) => byte.toString(16).padStart(2, "0")).join(" ");
  const rest = shown.length < buffer.byteLength ? ` ... ${plural(buffer.byteLength - shown.length, "more byte")}` : "";
  return [`${state.stylize("[Uint8Contents]", "special")}: <${digits}${rest}>`];
}

export function promiseEntries(state: State, promise: object, level: number): string[] {
  const description = engine.describePromise(promise);
  if (description?.state === "pending") {
    return [state.stylize("<pending>", "special")];
  }
  const result = indented(state, 2, () => formatValue(state, description?.result, level));
  return [description?.state === "rejected" ? `${state.stylize("<rejected>", "special")} ${result}` : result];
}
