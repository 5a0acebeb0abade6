// The layer's first script. The engine calls its three exports, which are the WIT's reactor.

import * as core from "./core";
import { shareCore } from "./core/builtins";
import { engine } from "./core/engine";
import type { Call, Reply, Snapshot } from "./core/host";
import { inspectWith } from "./core/host-calls";
import { accept, runNow, serveCallsWith, trackRejection } from "./core/loop";
import { scriptText } from "./core/scripts";
import { markPosition } from "./core/sites";
import { installStackTraces } from "./core/stack-traces";
import { takeSnapshot } from "./diagnosis/snapshot";
import { installGlobals } from "./globals";
import { finishTurn } from "./lifecycle";
import { interceptWith } from "./modules/commonjs";
import { declareModule, resolveModule } from "./modules/esm";
import { serveCall } from "./pulumi/callbacks";
import { launch } from "./pulumi/launch";
import { sdkInterceptor } from "./pulumi/sdk";

export function start(): boolean {
  engine.setHooks({ markPosition, trackRejection, scriptText, resolveModule, declareModule });
  shareCore(core);
  inspectWith(takeSnapshot);
  serveCallsWith(serveCall);
  interceptWith(sdkInterceptor);
  installStackTraces();
  installGlobals();
  runNow(launch);
  return finishTurn();
}

export function deliver(events: (Reply | Call)[]): boolean {
  events.forEach(accept);
  return finishTurn();
}

export function inspect(): Snapshot {
  return takeSnapshot();
}
