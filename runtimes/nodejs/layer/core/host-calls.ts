// HTTP requests and commands, which the host carries out. `docs/wit.md` has their inputs and replies.

import { noteHostFailure } from "./failures";
import { host, type Reply, type Site, type Snapshot } from "./host";
import { accept, awaitReply } from "./loop";
import { currentOrigin } from "./sites";

export type HostService = "http" | "process";

/** The synchronous call that the program is in. It has no entity if its result is unknown. */
export interface BlockingCall {
  site: Site | undefined;
  entity: number | undefined;
}

let takeSnapshot: (blocked: BlockingCall) => Snapshot;

export function inspectWith(inspector: (blocked: BlockingCall) => Snapshot): void {
  takeSnapshot = inspector;
}

/**
 * Rejects with the host's text if the call fails or is denied. If the error is wrapped, it must stay the `cause`.
 *
 * `wardian check` carries out no call. The promise then stays pending, and the preview is partial.
 */
export function callHost<Result>(service: HostService, inputs: object): Promise<Result> {
  const origin = currentOrigin();
  const entity = host.query(service, inputs, origin);
  return new Promise((resolve, reject) => {
    awaitReply(entity, resolve, (reply) => {
      if (reply.failure) {
        noteHostFailure(reply.failure, true);
        reject(new Error(reply.failure.message));
      } else if (reply.value === undefined) {
        host.skipped({ kind: "spawned", site: origin.site }, entity, "");
      } else {
        resolve(reply.value as Result);
      }
    });
  });
}

/** Like `callHost`, but no other task runs until the reply is there. If the result is unknown, it never returns. */
export function callHostSync<Result>(service: HostService, inputs: object): Result {
  const origin = currentOrigin();
  const entity = host.query(service, inputs, origin);
  let reply = block({ site: origin.site, entity });
  if (!reply.failure && reply.value === undefined) {
    host.skipped({ kind: "spawned", site: origin.site }, entity, "");
    reply = block({ site: origin.site, entity: undefined });
  }
  if (reply.failure) {
    noteHostFailure(reply.failure, true);
    throw new Error(reply.failure.message);
  }
  return reply.value as Result;
}

function block(call: BlockingCall): Reply {
  let answer: Snapshot | undefined;
  for (;;) {
    const events = host.wait(answer);
    answer = events ? undefined : takeSnapshot(call);
    let reply: Reply | undefined;
    for (const event of events ?? []) {
      if ("entity" in event && event.entity === call.entity) {
        reply = event;
      } else {
        accept(event);
      }
    }
    if (reply) {
      return reply;
    }
  }
}
