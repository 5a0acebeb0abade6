// What the SDK gets for `@grpc/grpc-js`.

import { defer } from "../core/loop";
import { callOwnServer, listen, type Handler } from "./callbacks";
import type { Message, Method, Respond, Service, Status } from "./messages";
import { send } from "./requests";

const STATUSES = `
  OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED RESOURCE_EXHAUSTED
  FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED
`;

/** The host puts its own address in each callback, so this one is never dialled. */
const PORT = 1;

function makeGenericClientConstructor(service: Service): new () => object {
  class Client {
    close(): void {}
  }
  for (const [name, method] of Object.entries(service)) {
    const isOwnServer = method.path.startsWith("/pulumirpc.Callbacks/");
    // Metadata and options may come between the request and the callback.
    const call = (request: Message, ...rest: unknown[]): void => {
      const respond = rest.at(-1) as Respond;
      return isOwnServer ? callOwnServer(request, respond) : send(method, request, respond);
    };
    Object.assign(Client.prototype, { [name]: call });
  }
  return Client;
}

class Server {
  /** The SDK looks here for a socket that must not keep the process alive. */
  readonly http2Servers = new Map();

  addService(service: Service, handlers: Record<string, Handler>): void {
    listen(service.invoke as Method, handlers.invoke as Handler);
  }

  bindAsync(_address: string, _credentials: unknown, done: (error: null, port: number) => void): void {
    defer(() => done(null, PORT));
  }

  start(): void {}

  forceShutdown(): void {}
}

class StatusBuilder {
  readonly #status: Status = {};

  withCode(code: number): this {
    this.#status.code = code;
    return this;
  }

  withDetails(details: string): this {
    this.#status.details = details;
    return this;
  }

  build(): Status {
    return this.#status;
  }
}

const insecure = { createInsecure: (): undefined => undefined };
const statusNames = STATUSES.trim().split(/\s+/);

export const grpc = {
  __esModule: true,
  Server,
  ServerCredentials: insecure,
  StatusBuilder,
  credentials: insecure,
  makeGenericClientConstructor,
  status: Object.fromEntries(statusNames.map((name, code) => [name, code])),
};
