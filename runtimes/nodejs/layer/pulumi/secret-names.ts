// Tells a name that matches a secret of the configuration by chance from one that leaks it.
//
// The host refuses a name that holds the text of a secret which the guest has read. But the SDK reads that text to make
// an output of it, and a password such as `postgres` is a fine name for a resource.

import type { Position } from "../core/engine";
import { host } from "../core/host";
import { scriptText } from "../core/scripts";
import { textsIn } from "./texts";

/** The texts in the secrets that have been read from the configuration. */
const secrets = new Set<string>();

/** Whether the program's own code has had any secret's text. */
let hasOpenedSecret = false;

export function noteSecretRead(text: string): void {
  secrets.add(text);
  try {
    textsIn(JSON.parse(text)).forEach((part) => secrets.add(part));
  } catch {
    // Only a structured secret is JSON.
  }
}

export function noteSecretOpened(): void {
  hasOpenedSecret = true;
}

/** Lets a secret stay in a name if the program cannot have got it from there, or has it in its source too. */
export function excuseChanceMatches(names: unknown[], declaredAt: Position | undefined): void {
  for (const secret of secrets) {
    const isInName = names.some((name) => typeof name === "string" && name.includes(secret));
    if (isInName && (!hasOpenedSecret || (declaredAt && scriptText(declaredAt[0]).includes(secret)))) {
      host.reveal([secret]);
      secrets.delete(secret);
    }
  }
}
