// How a turn ends, and whether the program has.

import { builtin } from "./core/builtins";
import { firstFailure, recoverHandledFailures, reportError, withdraw } from "./core/failures";
import { cancelTimers, hasWork, runNow, runTasks } from "./core/loop";
import { takeSnapshot } from "./diagnosis/snapshot";
import { firstLoggedError } from "./pulumi/seams/log";
import { drafts } from "./pulumi/unfinished";

/** After this, only the engine's calls to hooks run. */
let hasExited = false;

/** Runs the tasks that are ready, and returns whether the program is complete. */
export function finishTurn(): boolean {
  runTasks();
  if (!hasExited && !hasWork() && !revive()) {
    hasExited = exit();
  }
  return hasExited && !hasWork();
}

/** Emits `beforeExit` until no listener starts more work. Returns whether some work has to wait for the host. */
function revive(): boolean {
  const process = builtin("process");
  for (;;) {
    runNow(() => process.emit("beforeExit", Number(process.exitCode ?? 0)));
    if (!hasWork()) {
      return false;
    }
    runTasks();
    if (hasWork()) {
      return true;
    }
  }
}

/** Where Node.js would exit. Returns false if something is unfinished, which the host then explains. */
function exit(): boolean {
  cancelTimers();
  recoverHandledFailures();
  const failure = firstFailure();
  if (failure === undefined && takeSnapshot().tasks.length > 0) {
    return false;
  }

  const process = builtin("process");
  runNow(() => process.emit("exit", Number(process.exitCode ?? 0)));
  const loggedError = firstLoggedError();
  if (failure !== undefined) {
    // What is still unsent is taken to be blocked by the failure.
    drafts.forEach((draft) => withdraw(draft, failure));
  } else if (loggedError) {
    reportError(loggedError);
  } else if (Number(process.exitCode ?? 0) !== 0) {
    reportError(`the program set \`process.exitCode\` to ${process.exitCode}`);
  }
  return true;
}
