// The engine's calls to transforms and hooks, which go to the SDK's own callback server.

import { currentContext, type Context } from "../core/context";
import { newFailure, reportError } from "../core/failures";
import { host, type Call } from "../core/host";
import type { Message, Method, Respond } from "./messages";

export type Handler = (call: { request: Message }, respond: Respond) => void;

interface Thrown {
  error: unknown;
  context: Context;
  isHook: boolean;
}

let server: { method: Method; handler: Handler } | undefined;

/** What the program's callback threw in each open call. The SDK passes on only the text. */
const thrown = new Map<number, Thrown>();

export function listen(method: Method, handler: Handler): void {
  server = { method, handler };
}

/** The SDK calls its own server once, to see that it is up. */
export function callOwnServer(request: Message, respond: Respond): void {
  server?.handler({ request }, respond);
}

export function noteThrown(error: unknown, isHook: boolean): void {
  const context = currentContext();
  if (context.call !== undefined) {
    thrown.set(context.call, { error, context, isHook });
  }
}

export function serveCall({ call, value }: Call): void {
  server?.handler({ request: server.method.requestType.deserializeBinary(value) }, (status, response) => {
    const failed = thrown.get(call);
    thrown.delete(call);
    if (failed) {
      const fail = failed.isHook ? newFailure : reportError;
      host.failCall(call, fail(failed.error, failed.context));
    } else if (response) {
      host.answer(call, response.serializeBinary());
    } else {
      host.failCall(call, reportError(status?.details));
    }
  });
}
