// What `util.inspect` shows for each class of object.

import { engine } from "#core";
import { className } from "#internal/proxies";
import { isHugeView } from "#internal/encodings";
import * as contents from "./contents";
import { boxBase, errorBase, functionBase, prefixOf, type Identity } from "./names";
import { plain, type State } from "./options";
import { formatPrimitive } from "./primitives";
import { formatValue } from "./values";

export type Key = string | symbol;

export interface Shape {
  keys: Key[];
  open: string;
  /** What stands for an object such as a date. Without keys, it is all that is shown. */
  base?: string;
  /** The style of a base that stands alone. */
  style?: string;
  isList?: boolean;
  /** Formats what comes before the keys. An empty collection has none. */
  contents?: ((state: State, value: never, level: number) => string[]) | undefined;
}

const BOXES: Record<string, { prototype: { valueOf(): unknown } }> = { Number, String, Boolean, BigInt, Symbol };

function keysOf(state: State, value: object): Key[] {
  if (isHugeView(value)) {
    return [];
  }
  if (state.showHidden) {
    return Reflect.ownKeys(value);
  }
  const symbols = Object.getOwnPropertySymbols(value);
  return [...Object.keys(value), ...symbols.filter((key) => Object.prototype.propertyIsEnumerable.call(value, key))];
}

/** Indices come first, so only the keys at the end need a look. */
const namedKeys = (keys: Key[]): Key[] => keys.slice(keys.findLastIndex(contents.isIndex) + 1);

function collectionShape(
  state: State,
  value: object,
  kind: string,
  identity: Identity,
  keys: Key[],
): Shape | undefined {
  if (kind === "Array") {
    const { length } = value as unknown[];
    const isPlain = identity.constructorName === "Array" && identity.tag === "";
    const open = `${isPlain ? "" : prefixOf(identity, kind, `(${length})`)}[`;
    return { keys: namedKeys(keys), open, isList: true, contents: length > 0 ? contents.arrayEntries : undefined };
  }
  if (kind === "Set" || kind === "Map") {
    const size = Reflect.get((kind === "Set" ? Set : Map).prototype, "size", value);
    const entries = kind === "Set" ? contents.setEntries : contents.mapEntries;
    return { keys, open: `${prefixOf(identity, kind, `(${size})`)}{`, contents: size > 0 ? entries : undefined };
  }
  if (ArrayBuffer.isView(value) && kind !== "DataView") {
    const length = Reflect.get(Uint8Array.prototype, "length", value);
    const open = `${prefixOf(identity, kind, `(${length})`)}[`;
    const entries = length > 0 || state.showHidden ? contents.typedArrayEntries : undefined;
    return { keys: namedKeys(keys), open, isList: true, contents: entries };
  }
  if (kind === "Map Iterator" || kind === "Set Iterator") {
    const name = engine.previewIterator(value)?.[1] ? kind.replace("Iterator", "Entries") : kind;
    const tag = identity.tag === kind || identity.tag === "" ? "" : `[${identity.tag}] `;
    return { keys, open: `${tag}[${name}] {`, contents: contents.iteratorEntries };
  }
  return undefined;
}

export function shapeOf(state: State, value: object, identity: Identity): Shape {
  const kind = className(value) as string;
  const keys = keysOf(state, value);
  const isIterable = Symbol.iterator in value || identity.constructorName === null;
  const collection = isIterable && collectionShape(state, value, kind, identity, keys);
  if (collection) {
    return collection;
  }
  if (typeof value === "function") {
    return { keys, open: "{", base: functionBase(value, identity), style: "special" };
  }
  if (identity.constructorName === "Object") {
    const prefix = identity.tag === "" ? "" : prefixOf(identity, "Object");
    return { keys, open: kind === "Arguments" ? "[Arguments] {" : `${prefix}{` };
  }
  if (kind === "Error" || value instanceof Error) {
    const base = errorBase(state, value as Error, identity, keys, (stack) => formatValue(state, stack, 0));
    return { keys, open: "{", base };
  }

  const prefix = prefixOf(identity, kind);
  const unusualPrefix = prefix === `${kind} ` ? "" : prefix;
  if (Object.hasOwn(BOXES, kind)) {
    const primitive = formatPrimitive({ ...state, stylize: plain }, BOXES[kind]?.prototype.valueOf.call(value));
    const ownKeys = kind === "String" ? keys.slice(String.prototype.valueOf.call(value).length) : keys;
    return { keys: ownKeys, open: "{", base: boxBase(kind, primitive, identity), style: kind.toLowerCase() };
  }
  switch (kind) {
    case "RegExp":
      return { keys, open: "{", base: `${unusualPrefix}${new RegExp(value as RegExp)}`, style: "regexp" };
    case "Date": {
      const date = new Date(Date.prototype.getTime.call(value));
      return { keys, open: "{", base: unusualPrefix + (date.toJSON() ?? "Invalid Date"), style: "date" };
    }
    case "ArrayBuffer":
    case "SharedArrayBuffer":
      return { keys: ["byteLength", ...keys], open: `${prefix}{`, contents: contents.bufferEntries };
    case "DataView":
      return { keys: ["byteLength", "byteOffset", "buffer", ...keys], open: `${prefix}{` };
    case "Promise":
      return { keys, open: `${prefix}{`, contents: contents.promiseEntries };
    case "WeakMap":
    case "WeakSet":
      return { keys, open: `${prefix}{`, contents: contents.weakEntries };
    case "Module":
      return { keys: keys.filter((key) => typeof key === "string"), open: `${prefix}{` };
    default:
      return { keys, open: `${prefixOf(identity, "Object")}{` };
  }
}
