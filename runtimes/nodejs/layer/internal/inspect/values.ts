// The walk of `util.inspect` through a value.

import { builtin, engine } from "#core";
import { className, proxyParts } from "#internal/proxies";
import { INSPECT } from "../web/interface";
import { layOut } from "./layout";
import { constructorNameOf, prefixOf, type Identity } from "./names";
import { indented, optionsOf, type State } from "./options";
import { escapeText, formatPrimitive, quote } from "./primitives";
import { shapeOf, type Key } from "./shapes";

const isTooDeep = (state: State, level: number): boolean => state.depth !== null && level > state.depth;

export function formatValue(state: State, given: unknown, level: number): string {
  if ((typeof given !== "object" && typeof given !== "function") || given === null) {
    return formatPrimitive(state, given);
  }
  let value: object = given;
  for (let parts = proxyParts(value); parts; parts = proxyParts(value)) {
    if (isRevoked(value)) {
      return state.stylize("<Revoked Proxy>", "special");
    }
    if (state.showProxy) {
      return formatProxy(state, parts, level);
    }
    [value] = parts;
  }

  const custom = state.customInspect && Reflect.get(value, INSPECT);
  const { inspect } = builtin("util");
  if (typeof custom === "function" && custom !== inspect && !isPrototype(value)) {
    const result = custom.call(given, state.depth === null ? null : state.depth - level, optionsOf(state), inspect);
    if (typeof result === "string") {
      return result.replaceAll("\n", `\n${" ".repeat(state.indent)}`);
    }
    if (result !== given) {
      return formatValue(state, result, level);
    }
  }

  if (state.ancestors.includes(value)) {
    state.cycles.set(value, state.cycles.get(value) ?? state.cycles.size + 1);
    return state.stylize(`[Circular *${state.cycles.get(value)}]`, "special");
  }
  return formatObject(state, value, level);
}

const isPrototype = (value: object): boolean =>
  Object.getOwnPropertyDescriptor(value, "constructor")?.value?.prototype === value;

function isRevoked(proxy: object): boolean {
  try {
    Array.isArray(proxy);
    return false;
  } catch {
    return true;
  }
}

function formatProxy(state: State, parts: object[], level: number): string {
  if (isTooDeep(state, level)) {
    return state.stylize("Proxy [Array]", "special");
  }
  const entries = indented(state, 2, () => parts.map((part) => formatValue(state, part, level + 1)));
  return layOut(state, { base: "", open: "Proxy [", close: "]", entries }, level + 1);
}

function identityOf(state: State, value: object, level: number): Identity {
  const describe = (prototype: object): string => {
    if (isTooDeep(state, level)) {
      return "Complex prototype";
    }
    return (
      constructorNameOf(prototype, describe) ?? formatValue({ ...state, customInspect: false, depth: -1 }, prototype, 0)
    );
  };
  const tag = Reflect.get(value, Symbol.toStringTag);
  const listsKey = state.showHidden ? Object.prototype.hasOwnProperty : Object.prototype.propertyIsEnumerable;
  const isNameTag = typeof tag === "string" && !listsKey.call(value, Symbol.toStringTag);
  return { constructorName: constructorNameOf(value, describe), tag: isNameTag ? tag : "" };
}

/** Whether a prototype is that of a class of the language. */
export function isLanguagePrototype(prototype: object): boolean {
  const Class: unknown = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  return (
    typeof Class === "function" &&
    (Class === Date ||
      (Reflect.get(globalThis, Class.name) === Class && engine.describeCode(Class)?.position === undefined))
  );
}

/** With `showHidden`, the properties of a user's class that are not methods. */
function inheritedEntries(state: State, value: object, level: number): string[] {
  const entries: string[] = [];
  const seen = new Set(Reflect.ownKeys(value)).add("constructor");
  let prototype = Object.getPrototypeOf(value);
  for (let count = 0; count < 3 && prototype && !isLanguagePrototype(prototype); count++) {
    for (const key of Reflect.ownKeys(prototype).filter((key) => !seen.has(key))) {
      seen.add(key);
      if (typeof Object.getOwnPropertyDescriptor(prototype, key)?.value !== "function") {
        const entry = formatProperty(state, prototype, key, level, "field", value);
        entries.push(state.colors ? `\x1b[2m${entry}\x1b[22m` : entry);
      }
    }
    prototype = Object.getPrototypeOf(prototype);
  }
  return entries;
}

function formatObject(state: State, value: object, level: number): string {
  const identity = identityOf(state, value, level);
  const { keys, open, base = "", style, isList, contents } = shapeOf(state, value, identity);
  const close = isList ? "]" : "}";
  state.ancestors.push(value);
  try {
    const inherited = state.showHidden && !isTooDeep(state, level) ? inheritedEntries(state, value, level) : [];
    const isBare = keys.length === 0 && inherited.length === 0;
    if (base && (isBare || (style === "regexp" && isTooDeep(state, level)))) {
      return style ? state.stylize(base, style) : base;
    }
    if (isBare && !contents) {
      return open + close;
    }
    if (isTooDeep(state, level)) {
      const name = prefixOf(identity, className(value) as string).trimEnd();
      return state.stylize(identity.constructorName === null ? name : `[${name}]`, "special");
    }

    state.lastLevel = level + 1;
    const items = contents?.(state, value as never, level + 1) ?? [];
    const fields = keys.map((key) => formatProperty(state, value, key, level + 1, isList ? "extra" : "field"));
    const entries = [...items, ...fields, ...inherited];
    if (state.sorted) {
      const sorted = entries.splice(isList ? items.length : 0).sort(state.sorted === true ? undefined : state.sorted);
      entries.push(...sorted);
    }

    const outline = { base, open, close, entries, list: isList ? (value as unknown[]) : undefined };
    if (state.cycles.has(value)) {
      const mark = state.stylize(`<ref *${state.cycles.get(value)}>`, "special");
      const part = state.compact === true ? "open" : "base";
      outline[part] = outline[part] ? `${mark} ${outline[part]}` : mark;
    }
    return layOut(state, outline, level + 1);
  } finally {
    state.ancestors.pop();
  }
}

function formatAccessor(state: State, { get, set }: PropertyDescriptor, receiver: object, level: number): string {
  const special = (text: string): string => state.stylize(text, "special");
  const label = [get && "Getter", set && "Setter"].filter(Boolean).join("/");
  if (!get || !(state.getters === true || state.getters === (set ? "set" : "get"))) {
    return special(`[${label}]`);
  }
  try {
    const value = get.call(receiver);
    const text = indented(state, 2, () => formatValue(state, value, level));
    return typeof value === "object" && value !== null
      ? `${special(`[${label}]`)} ${text}`
      : `${special(`[${label}:`)} ${text}${special("]")}`;
  } catch (error) {
    const thrown = indented(state, 2, () => formatValue(state, error, level));
    return `${special(`[${label}:`)} <Inspection threw (${thrown})>${special("]")}`;
  }
}

function formatKey(state: State, key: Key, isEnumerable: boolean | undefined): string {
  let name: string;
  if (typeof key === "symbol") {
    name = state.stylize(escapeText(key.toString()), "symbol");
  } else if (key === "__proto__") {
    name = "['__proto__']";
  } else {
    name = /^[a-z_]\w*$/i.test(key) ? state.stylize(key, "name") : state.stylize(quote(key), "string");
  }
  return isEnumerable ? name : `[${name}]`;
}

/** An `item` of a list has no key, and an `extra` is a list's other property. */
export function formatProperty(
  state: State,
  holder: object,
  key: Key,
  level: number,
  role: "item" | "extra" | "field",
  receiver = holder,
): string {
  const own = Object.getOwnPropertyDescriptor(holder, key);
  const property = own ?? { value: Reflect.get(holder, key) };
  let gap = " ";
  let text: string;
  if (property.get || property.set) {
    text = formatAccessor(state, property, receiver, level);
  } else {
    const columns = state.compact === true && role === "field" ? 3 : 2;
    text = indented(state, columns, () => formatValue(state, property.value, level));
    if (columns === 3 && text.length > state.breakLength) {
      gap = `\n${" ".repeat(state.indent + columns)}`;
    }
  }
  if (role === "item") {
    return text;
  }
  const name = own ? formatKey(state, key, own.enumerable) : state.stylize(`[${String(key)}]`, "string");
  return `${name}:${gap}${text}`;
}
