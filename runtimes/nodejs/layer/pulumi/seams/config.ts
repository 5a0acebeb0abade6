// `runtime/config.js` and `config.js`: reads the stack's configuration from the host, one key at a time.

import { host } from "../../core/host";
import { memoize } from "../../core/memoize";
import { noteSecretOpened, noteSecretRead } from "../secret-names";
import { wrap, wrapIfPresent, type Exports } from "./wrap";

/** What a getter that returns plain text gives for a secret that the host cannot decrypt. */
const UNKNOWN_SECRET = "[secret]";

type OutputClass = new (resources: [], value: Promise<unknown>, ...flags: Promise<unknown>[]) => object;

const setting = memoize((key: string) => host.config(key));

/** The values that the program has read, and that are in the clear in the stack's file. */
export const plainSettings = new Set<string>();

/** Whether a getter that returns a secret output is running. The program does not see the text that it reads. */
let isMakingOutput = false;

function textOf(key: string): string | undefined {
  if (!isMakingOutput && setting(key)?.isSecret) {
    noteSecretOpened();
  }
  return readText(key);
}

const readText = memoize((key: string): string | undefined => {
  const found = setting(key);
  if (!found) {
    return undefined;
  }
  if (found.isUnknown) {
    host.warn(
      `configuration \`${key}\` is a secret that cannot be decrypted here, so it reads as \`${UNKNOWN_SECRET}\``,
    );
    return UNKNOWN_SECRET;
  }
  if (found.isSecret) {
    noteSecretRead(found.text);
  } else {
    plainSettings.add(found.text);
  }
  return found.text;
});

/** Whether the program has put a configuration of its own in the place of the stack's. */
let isReplaced = false;

export function allConfig(): Record<string, string | undefined> {
  return Object.fromEntries(host.configKeys().map((key) => [key, textOf(key)]));
}

export function secretKeys(): string[] {
  return host.configKeys().filter((key) => setting(key)?.isSecret);
}

/** The SDK's own store holds only what the program has set, which comes first. */
export function readConfigFromHost(exports: Exports): void {
  wrap(exports, "getConfig", (own) => (key: string) => own(key) ?? (isReplaced ? undefined : textOf(key)));
  wrap(exports, "allConfig", (own) => () => ({ ...(isReplaced ? {} : allConfig()), ...own() }));
  wrapIfPresent(
    exports,
    "isConfigSecret",
    (own) => (key: string) => own(key) || (!isReplaced && !!setting(key)?.isSecret),
  );
  wrapIfPresent(exports, "setAllConfig", (own) => (...args) => {
    isReplaced = true;
    return own(...args);
  });
}

/** A getter that returns an output does not open its secret, and gives an unknown if the host cannot decrypt it. */
export function watchSecretGetters(exports: Exports, require: (specifier: string) => unknown): void {
  const prototype = (exports.Config as { prototype: Exports }).prototype;
  for (const name of Object.getOwnPropertyNames(prototype).filter((name) => /^(get|require)Secret/.test(name))) {
    wrap(
      prototype,
      name,
      (original) =>
        function (this: { name: string }, key: string, ...rest: unknown[]) {
          if (isReplaced || !setting(`${this.name}:${key}`)?.isUnknown) {
            isMakingOutput = true;
            try {
              return original.call(this, key, ...rest);
            } finally {
              isMakingOutput = false;
            }
          }
          const { Output } = require("./output") as { Output: OutputClass };
          const isKnown = Promise.resolve(false);
          const isSecret = Promise.resolve(true);
          return new Output([], Promise.resolve(undefined), isKnown, isSecret, Promise.resolve([]));
        },
    );
  }
}
