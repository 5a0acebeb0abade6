// Node's event loop, driven by the host's turns.

import { builtin } from "./builtins";
import { currentContext, type Context } from "./context";
import { engine } from "./engine";
import { reportError, withdraw } from "./failures";
import { host, type Call, type Reply } from "./host";
import { currentOrigin } from "./sites";

/** A callback, and the context to run it in. */
interface Task {
  context: Context;
  callback: (() => void) | undefined;
}

/** What waits for the host's reply to a request or a timer. */
export interface Waiter {
  context: Context;
  /** Whether it keeps the program from exiting. Only a timer that is `unref`ed does not. */
  holdsProgram: boolean;
  onReply(reply: Reply): void;
  /** The callback that `onReply` leads to, in which a snapshot looks for the promises that it settles. */
  callback: unknown;
}

/** A program that polls with `setImmediate` must let the replies in that it is polling for. */
const ROUNDS_BEFORE_YIELDING = 1000;

let ticks: Task[] = [];
let tasks: Task[] = [];
const unhandled = new Map<Promise<unknown>, { reason: unknown; context: Context }>();
let serveCall: (call: Call) => void;

export const waiters = new Map<number, Waiter>();

/** Runs a callback before the next microtask checkpoint ends, as `process.nextTick` does. */
export function nextTick(callback: () => void): void {
  ticks.push({ context: currentContext(), callback });
}

/** Runs a callback as a task of its own, as `setImmediate` does. Returns the function that cancels it. */
export function defer(callback: () => void): () => void {
  const task: Task = { context: currentContext(), callback };
  tasks.push(task);
  return () => {
    task.callback = undefined;
  };
}

export function awaitReply(entity: number, callback: unknown, onReply: (reply: Reply) => void): Waiter {
  const waiter = { context: currentContext(), holdsProgram: true, onReply, callback };
  waiters.set(entity, waiter);
  return waiter;
}

export interface Timer {
  cancel(): void;
  setHoldsProgram(holdsProgram: boolean): void;
}

/** `callback` is the user's own, which `onTime` calls. */
export function startTimer(milliseconds: number, callback: unknown, onTime: () => void): Timer {
  const entity = host.startTimer(milliseconds, currentOrigin());
  let isCancelled = false;
  const waiter = awaitReply(entity, callback, () => {
    if (!isCancelled) {
      onTime();
    }
  });
  return {
    cancel(): void {
      isCancelled = true;
      if (waiters.delete(entity)) {
        host.cancelTimer(entity);
      }
    },
    setHoldsProgram(holdsProgram: boolean): void {
      waiter.holdsProgram = holdsProgram;
    },
  };
}

export function serveCallsWith(server: (call: Call) => void): void {
  serveCall = server;
}

/** Queues the task that an event calls for, and runs nothing. */
export function accept(event: Reply | Call): void {
  if ("call" in event) {
    tasks.push({ context: { call: event.call }, callback: () => serveCall(event) });
    return;
  }
  const waiter = waiters.get(event.entity);
  if (waiter) {
    waiters.delete(event.entity);
    tasks.push({ context: waiter.context, callback: () => waiter.onReply(event) });
  }
}

export function trackRejection(promise: Promise<unknown>, reason: unknown, isHandled: boolean): void {
  if (isHandled) {
    unhandled.delete(promise);
  } else {
    unhandled.set(promise, { reason, context: currentContext() });
  }
}

/** Whether a task is ready, or a reply or a timer that holds the program is still to come. */
export function hasWork(): boolean {
  return tasks.length > 0 || waiters.values().some((waiter) => waiter.holdsProgram);
}

/** Cancels the timers that are left, none of which holds the program. */
export function cancelTimers(): void {
  for (const timer of waiters.keys()) {
    host.cancelTimer(timer);
  }
  waiters.clear();
}

/** Runs one callback now, with the microtasks that it leads to. */
export function runNow(callback: () => void): void {
  run({ context: {}, callback });
  runMicrotasks();
}

/** Runs tasks until none is ready, or until it is time to let the host's events in. */
export function runTasks(): void {
  for (let round = 0; tasks.length > 0; round++) {
    if (round >= ROUNDS_BEFORE_YIELDING && waiters.size > 0) {
      startTimer(0, undefined, () => undefined);
      return;
    }
    const batch = tasks;
    tasks = [];
    for (const task of batch) {
      run(task);
      runMicrotasks();
    }
  }
}

function run({ context, callback }: Task): void {
  engine.setContext(context);
  try {
    callback?.();
  } catch (error) {
    uncaught("uncaughtException", error, context, "uncaughtException");
  }
}

function runMicrotasks(): void {
  do {
    do {
      runTicks();
      runJobs();
    } while (ticks.length > 0);
  } while (reportRejections());
}

function runTicks(): void {
  while (ticks.length > 0) {
    const batch = ticks;
    ticks = [];
    batch.forEach(run);
  }
}

/** Only a callback of `queueMicrotask` can throw here. */
function runJobs(): void {
  for (;;) {
    try {
      return engine.runJobs();
    } catch (error) {
      uncaught("uncaughtException", error, currentContext(), "uncaughtException");
    }
  }
}

/** Returns whether any rejection was unhandled, since a listener may have queued more microtasks. */
function reportRejections(): boolean {
  if (unhandled.size === 0) {
    return false;
  }
  for (const [promise, { reason, context }] of unhandled) {
    unhandled.delete(promise);
    uncaught("unhandledRejection", reason, context, promise);
  }
  return true;
}

/** As under Pulumi's own launcher, the run fails whatever listeners the program has, and its other tasks go on. */
function uncaught(event: string, error: unknown, context: Context, detail: unknown): void {
  const failure = reportError(error, context);
  if (context.resource) {
    withdraw(context.resource, failure);
  }
  try {
    (builtin("process") as NodeJS.EventEmitter).emit(event, error, detail);
  } catch (listenerError) {
    reportError(listenerError, context);
  }
}
