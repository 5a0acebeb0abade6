// The SDK's calls to the resource monitor and the engine, which go to the host as they are.

import { currentContext, type Registration } from "../core/context";
import { noteHostFailure } from "../core/failures";
import { host, type Failure } from "../core/host";
import { awaitReply, defer } from "../core/loop";
import { currentOrigin } from "../core/sites";
import { hasFlag, type Message, type Method, type Respond } from "./messages";
import { drafts, pendingOutputs } from "./unfinished";

export const STACK_TYPE = "pulumi:pulumi:Stack";

/** The SDK takes some other codes to mean that the engine is shutting down, and then ends in silence. */
const STATUS_UNKNOWN = 2;

/** The host sets the root resource and signals shutdown itself. */
const ANSWERED_HERE = ["SetRootResource", "SignalAndWaitForShutdown"];

/** The number of the field `unknown` in each response that has one. */
const UNKNOWN_FIELD: Record<string, number> = { RegisterResource: 8, ReadResource: 4, Invoke: 3 };

/** The program may handle a failure of these. */
const QUERIES = ["Invoke", "Call", "ExistsResource", "RequirePulumiVersion"];

interface ResourceRequest extends Message {
  getType(): string;
  getName(): string;
}

export function send(method: Method, request: Message, respond: Respond): void {
  const name = method.path.slice(method.path.lastIndexOf("/") + 1);
  if (name === "Log") {
    host.log(request.serializeBinary());
  }
  if (name === "Log" || ANSWERED_HERE.includes(name)) {
    defer(() => respond(null, new method.responseType()));
    return;
  }

  const context = currentContext();
  const origin = currentOrigin();
  const bytes = request.serializeBinary();
  const isResource = name === "RegisterResource" || name === "ReadResource";
  const resource = isResource ? takeDraft(request as ResourceRequest) : undefined;
  if (name === "RegisterResourceOutputs" && context.outputs) {
    pendingOutputs.delete(context.outputs);
  }

  const entity = host.send(name, bytes, resource?.entity, origin);
  awaitReply(entity, respond, ({ value, failure }) => {
    if (resource) {
      resource.state = "ended";
    }
    if (failure) {
      noteHostFailure(failure, QUERIES.includes(name));
      return respond(statusOf(failure));
    }
    const encoded = value as Uint8Array;
    const response = method.responseType.deserializeBinary(encoded);
    const isUnknown = name in UNKNOWN_FIELD && hasFlag(encoded, UNKNOWN_FIELD[name] as number);
    if (resource) {
      resource.isUnknown = isUnknown;
    } else if (isUnknown && !(context.acceptsUnknown && "getUnknown" in response)) {
      // A promise has no way to be unknown, and the SDK would resolve it with an empty object.
      return host.skipped({ kind: "spawned", site: origin.site }, entity, "");
    }
    respond(null, response);
  });
}

/** The registration that a request is for. The stack has none. */
function takeDraft(request: ResourceRequest): Registration | undefined {
  if (request.getType() === STACK_TYPE && currentContext().resource === undefined) {
    return undefined;
  }
  let { resource } = currentContext();
  if (resource?.state !== "draft") {
    // Some code has called the monitor itself.
    const origin = currentOrigin();
    const entity = host.declare(request.getType(), request.getName(), origin);
    resource = { entity, site: origin.site, state: "draft", inputs: undefined, options: undefined, isUnknown: false };
  }
  drafts.delete(resource);
  return Object.assign(resource, { state: "sent", inputs: undefined, options: undefined });
}

function statusOf({ message }: Failure): Error & { code: number; details: string } {
  return Object.assign(new Error(`${STATUS_UNKNOWN} UNKNOWN: ${message}`), { code: STATUS_UNKNOWN, details: message });
}
