// The WIT's imports, which `wit/` explains. They are in `engine/src/natives/host.rs`. No argument may be left out.

import { nativeGroup } from "./natives";

/** A place in the user's source. */
export interface Site {
  file: string;
  line: number;
  column: number;
}

export interface Origin {
  site: Site | undefined;
  call: number | undefined;
}

export interface Activity {
  kind: "main" | "spawned" | "then" | "relay" | "callback";
  site: Site | undefined;
}

export interface Failure {
  id: number;
  message: string;
}

/** A reply that has neither a value nor a failure is unknown. */
export interface Reply {
  entity: number;
  value?: unknown;
  failure?: Failure;
}

export interface Call {
  call: number;
  value: Uint8Array;
}

export type WaitTarget = { entity: number } | { task: number } | { deferred: number };

export interface Task {
  id: number;
  activity: Activity;
  submits: number | undefined;
  waits: (WaitTarget & { label: string })[];
}

export interface Deferred {
  id: number;
  site: Site | undefined;
  /** The task that holds the means to resolve it. */
  holder: number | undefined;
}

export interface Snapshot {
  tasks: Task[];
  deferreds: Deferred[];
}

export interface Deployment {
  organization: string;
  project: string;
  stack: string;
  isPreview: boolean;
  rootDirectory: string;
  programDirectory: string;
}

interface Host {
  deployment(): Deployment;
  setting(name: string): string | undefined;
  config(key: string): { text: string; isSecret: boolean; isUnknown: boolean } | undefined;
  configKeys(): string[];
  variable(name: string): string | undefined;
  variableNames(): [name: string, isGranted: boolean][];
  write(descriptor: 1 | 2, content: string | Uint8Array): void;
  warn(message: string): void;
  exit(status: number): never;
  runningAt(sites: Site[]): void;
  startTimer(milliseconds: number, origin: Origin): number;
  cancelTimer(timer: number): void;
  fail(message: string, site: Site | undefined, during: Activity): number;
  recover(failure: number): void;
  skipped(what: Activity, source: number | undefined, property: string): void;
  declare(type: string, name: string, origin: Origin): number;
  attach(child: number, parent: number): void;
  withdraw(draft: number, failure: number): void;
  send(method: string, request: Uint8Array, draft: number | undefined, origin: Origin): number;
  log(request: Uint8Array): void;
  conceal(text: string): void;
  reveal(texts: string[]): void;
  query(token: string, inputs: object, origin: Origin): number;
  answer(call: number, response: Uint8Array): void;
  failCall(call: number, failure: number): void;
  /** Returns `undefined` if the host wants a snapshot. */
  wait(answer: Snapshot | undefined): (Reply | Call)[] | undefined;
}

export const host = nativeGroup<Host>("host");

export const deployment = host.deployment();
