// The client that `http` and `https` share.

import { type Agent } from "./http/agent";
import { ClientRequest, optionsOf } from "./http/client-request";

export { Agent, HttpsAgent } from "./http/agent";
export { IncomingMessage, OutgoingMessage, validateHeaderName, validateHeaderValue } from "./http/messages";

type Start = (...args: unknown[]) => ClientRequest;

/** A module's `request` and `get`. A program may replace the module's `globalAgent`. */
export function client(globalAgent: () => Agent): { request: Start; get: Start } {
  const request: Start = (...args) => new ClientRequest(...optionsOf(args), globalAgent());
  return { request, get: (...args) => request(...args).end() };
}

/** The class as programs see it, whose constructor takes the arguments of `request`. */
export function publicClientRequest(globalAgent: () => Agent): typeof ClientRequest {
  return new Proxy(ClientRequest, {
    construct: (target, args, newTarget) => Reflect.construct(target, [...optionsOf(args), globalAgent()], newTarget),
  });
}
