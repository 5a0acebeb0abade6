// What `util.inspect` calls an object, a function or an error.

import { className } from "#internal/proxies";
import type { State } from "./options";

export interface Identity {
  /** The name of the object's class, or `null` if it has no prototype. */
  constructorName: string | null;
  /** Its `Symbol.toStringTag`, or an empty string. */
  tag: string;
}

function isInstance(object: object, Class: unknown): boolean {
  try {
    return object instanceof (Class as typeof Object);
  } catch {
    return false;
  }
}

/** `describe` formats a prototype, for an object whose chain has no constructor. */
export function constructorNameOf(object: object, describe: (prototype: object) => string): string | null {
  for (let holder = object; holder !== null; holder = Object.getPrototypeOf(holder)) {
    const Class: unknown = Object.getOwnPropertyDescriptor(holder, "constructor")?.value;
    if (typeof Class === "function" && Class.name !== "" && isInstance(object, Class)) {
      return String(Class.name);
    }
  }
  const prototype = Object.getPrototypeOf(object);
  return prototype === null ? null : `${className(object)} <${describe(prototype)}>`;
}

/** Such as `Map(2) ` or `Foo [tag] `. `kind` names an object that has no prototype. */
export function prefixOf({ constructorName, tag }: Identity, kind: string, size = ""): string {
  const name = constructorName === null ? `[${kind}${size}: null prototype] ` : `${constructorName}${size} `;
  // A tag that is a whole word of the class's name says nothing new.
  const afterTag = constructorName?.includes(tag)
    ? constructorName.slice(constructorName.indexOf(tag) + tag.length)
    : undefined;
  const isImplied = constructorName === null ? tag === kind : afterTag !== undefined && !/^[a-z]/.test(afterTag);
  return tag === "" || isImplied ? name : `${name}[${tag}] `;
}

function classBase(Class: { name: string }, { constructorName, tag }: Identity): string {
  const parts = ["class", (Object.hasOwn(Class, "name") && Class.name) || "(anonymous)"];
  if (constructorName !== "Function" && constructorName !== null) {
    parts.push(`[${constructorName}]`);
  }
  if (tag !== "" && tag !== constructorName) {
    parts.push(`[${tag}]`);
  }
  const parent = constructorName === null ? "[null prototype]" : Object.getPrototypeOf(Class).name;
  if (parent) {
    parts.push(`extends ${parent}`);
  }
  return `[${parts.map(String).join(" ")}]`;
}

export function functionBase(value: { name: string }, identity: Identity): string {
  // A class, unlike a function, has a prototype that cannot be replaced. Only then is its text worth reading.
  const mayBeClass = Object.getOwnPropertyDescriptor(value, "prototype")?.writable === false;
  if (mayBeClass && Function.prototype.toString.call(value).startsWith("class")) {
    return classBase(value, identity);
  }
  const { constructorName, tag } = identity;
  const kind = className(value);
  const name = value.name === "" ? " (anonymous)" : `: ${String(value.name)}`;
  let base = `[${kind}${constructorName === null ? " (null prototype)" : ""}${name}]`;
  if (constructorName !== kind && constructorName !== null) {
    base += ` ${constructorName}`;
  }
  return tag !== "" && tag !== constructorName ? `${base} [${tag}]` : base;
}

export function boxBase(kind: string, primitive: string, { constructorName, tag }: Identity): string {
  const remark = constructorName === kind ? "" : ` (${constructorName ?? "null prototype"})`;
  return `[${kind}${remark}: ${primitive}]${tag !== "" && tag !== constructorName ? ` [${tag}]` : ""}`;
}

/** Puts the name of an error's class in a stack that starts with the name of its parent. */
function withClassName(stack: string, name: string, identity: Identity): string {
  let shown = name;
  let kind = "Error";
  if (identity.constructorName === null) {
    shown = (/^([A-Z][\w ()[\]-]+)(?::|\n {4}at)/.exec(stack) ?? /^([\w-]*Error)$/.exec(stack))?.[1] ?? "";
    kind = shown || kind;
  } else if (!name.endsWith("Error") || !stack.startsWith(name) || !/^(:|\n|$)/.test(stack.slice(name.length))) {
    return stack;
  }
  const prefix = prefixOf(identity, kind).trimEnd();
  if (prefix === name) {
    return stack;
  }
  return (prefix.includes(name) ? prefix : `${prefix} [${name}]`) + stack.slice(shown.length);
}

/** An error's stack. It also removes the keys that the stack shows, and adds the hidden ones that matter. */
export function errorBase(
  state: State,
  error: Error,
  identity: Identity,
  keys: (string | symbol)[],
  format: (value: unknown) => string,
): string {
  let stack = typeof error.stack === "string" && error.stack ? error.stack : undefined;
  stack ??= error.stack ? format(error.stack) : Error.prototype.toString.call(error);
  if (!state.showHidden) {
    for (const key of ["name", "message", "stack"] as const) {
      if (keys.includes(key) && (typeof error[key] !== "string" || stack.includes(error[key]))) {
        keys.splice(keys.indexOf(key), 1);
      }
    }
  }
  if (Object.hasOwn(error, "cause") && !keys.includes("cause")) {
    keys.push("cause");
  }
  if (Object.hasOwn(error, "errors") && Array.isArray((error as AggregateError).errors) && !keys.includes("errors")) {
    keys.push("errors");
  }

  stack = withClassName(stack, String(error.name ?? "Error"), identity);
  const message = typeof error.message === "string" ? error.message : "";
  const messageStart = stack.indexOf(message);
  if (!stack.includes("\n    at", messageStart > 0 ? messageStart + message.length : 0)) {
    stack = `[${stack}]`;
  }
  return stack.replaceAll("\n", `\n${" ".repeat(state.indent)}`);
}
