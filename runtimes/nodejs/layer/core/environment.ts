// `process.env`. Reading a variable that is set and not granted is a denial, so that it never just looks unset.

import { codedError } from "./errors";
import { noteDenial } from "./failures";
import { host } from "./host";
import { markPosition } from "./sites";

/** The variables that the program or the layer has set. One that was deleted is `undefined`. */
const changed = new Map<string, string | undefined>();

/** The layer's variables whose value is worked out when it is read. They are not listed. */
const computed = new Map<string, () => string>();

/** Whether the program may read each variable that the host has. */
const hostVariables = new Map(host.variableNames());

/** The host's answers. It is asked once for each name, set or not, so that a check can list what is read. */
const answers = new Map<string, string | undefined>();

const placeholders = new WeakMap<object, string>();

/** The withheld variables that a copy such as `{ ...process.env }` is about to read. */
const beingCopied = new Set<string>();
let isListing = false;

function lookUp(name: string): string | undefined {
  if (changed.has(name)) {
    return changed.get(name);
  }
  if (isWithheld(name)) {
    deny(name);
  }
  if (!answers.has(name)) {
    answers.set(name, computed.get(name)?.() ?? host.variable(name));
  }
  return answers.get(name);
}

/** The program must not go on as if the variable were unset, or it would send the engine other inputs than it means. */
function deny(name: string): never {
  markPosition();
  host.variable(name);
  const error = codedError("ERR_ACCESS_DENIED", `the program may not read the environment variable \`${name}\``);
  throw noteDenial(error);
}

function isSet(name: string): boolean {
  return changed.has(name) ? changed.get(name) !== undefined : hostVariables.has(name);
}

function isWithheld(name: string): boolean {
  return !changed.has(name) && !computed.has(name) && hostVariables.get(name) === false;
}

/**
 * Stands for a withheld variable in a copy of the environment. Such a copy is mostly made to be given to a command,
 * which the host then gives the real value. Any other use of it is a denial.
 */
function placeholder(name: string): string {
  const trap = (): never => deny(name);
  const value = new Proxy({}, { get: trap, has: trap, ownKeys: trap });
  placeholders.set(value, name);
  return value as string;
}

/** The name of the withheld variable that a value stands for, if it does. */
export function withheldVariable(value: unknown): string | undefined {
  return placeholders.get(value as object);
}

/** The variables that have been set or deleted since the start, and the names of the host's that have not. */
export function environmentChanges(): { changed: ReadonlyMap<string, string | undefined>; unchanged: string[] } {
  return { changed, unchanged: [...hostVariables.keys()].filter((name) => !changed.has(name)) };
}

export function defineComputedVariable(name: string, compute: () => string): void {
  changed.delete(name);
  computed.set(name, compute);
}

export const environment: NodeJS.ProcessEnv = new Proxy(
  {},
  {
    get(target, name) {
      if (typeof name === "symbol") {
        return undefined;
      }
      // A copy asks for a variable's attributes, and then at once for its value.
      if (beingCopied.delete(name)) {
        return placeholder(name);
      }
      isListing &&= isSet(name);
      return name in target && !isSet(name) ? Reflect.get(target, name) : lookUp(name);
    },
    set(_, name, value) {
      changed.set(String(name), `${value}`);
      return true;
    },
    defineProperty(_, name, { value }) {
      changed.set(String(name), `${value}`);
      return true;
    },
    deleteProperty(_, name) {
      changed.set(String(name), undefined);
      return true;
    },
    has: (target, name) => name in target || (typeof name === "string" && isSet(name)),
    ownKeys() {
      isListing = true;
      return [...new Set([...hostVariables.keys(), ...changed.keys()])].filter(isSet);
    },
    getOwnPropertyDescriptor(_, name) {
      if (typeof name === "symbol" || !isSet(name)) {
        return undefined;
      }
      beingCopied.clear();
      const isHidden = isWithheld(name);
      if (isHidden && isListing) {
        beingCopied.add(name);
      }
      const value = isHidden ? placeholder(name) : lookUp(name);
      return { value, writable: true, enumerable: true, configurable: true };
    },
  },
);
