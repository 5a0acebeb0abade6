// Starts the project's own SDK, and the program inside its stack.

import { defineComputedVariable, environment } from "../core/environment";
import { reportError } from "../core/failures";
import { deployment } from "../core/host";
import { createRequire } from "../modules/commonjs";
import { SDK } from "../modules/packages";
import { runProgram } from "./entry";
import { allConfig, secretKeys } from "./seams/config";
import { missingSeam } from "./seams/wrap";
import { main } from "./unfinished";

/** The SDK needs only that its two peers have an address. */
const ADDRESS = "wardian";

interface Runtime {
  runInPulumiStack?(program: () => Promise<unknown>): Promise<unknown>;
}

export function launch(): void {
  Object.assign(environment, {
    PULUMI_NODEJS_ORGANIZATION: deployment.organization,
    PULUMI_NODEJS_PROJECT: deployment.project,
    PULUMI_NODEJS_STACK: deployment.stack,
    PULUMI_NODEJS_ROOT_DIRECTORY: deployment.rootDirectory,
    PULUMI_NODEJS_MONITOR: ADDRESS,
    PULUMI_NODEJS_ENGINE: ADDRESS,
    PULUMI_NODEJS_DRY_RUN: String(deployment.isPreview),
  });
  // The SDK gets the configuration key by key, so that the host knows which secrets the program has seen.
  for (const name of ["PULUMI_CONFIG", "PULUMI_CONFIG_SECRET_KEYS", "PULUMI_NODEJS_SYNC"]) {
    delete environment[name];
  }

  const { runtime } = createRequire(`${deployment.programDirectory}/launcher`)(SDK) as { runtime?: Runtime };
  if (!runtime?.runInPulumiStack) {
    throw missingSeam("`runInPulumiStack`");
  }
  main.promise = runtime.runInPulumiStack(async () => (main.exports = await runProgram()));
  main.promise.then(() => (main.isSettled = true), reportError);

  defineComputedVariable("PULUMI_CONFIG", () => JSON.stringify(allConfig()));
  defineComputedVariable("PULUMI_CONFIG_SECRET_KEYS", () => JSON.stringify(secretKeys()));
}
