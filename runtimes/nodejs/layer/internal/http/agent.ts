// `http.Agent`. The host has the connections, so an agent only holds options.

import { EventEmitter } from "node:events";

import { unsupported } from "#core";

type Options = Record<string, unknown>;

/** The options of a request or an agent that choose a connection, or what it trusts. */
const CONNECTION_OPTIONS = [
  "ca",
  "cert",
  "checkServerIdentity",
  "ciphers",
  "createConnection",
  "crl",
  "key",
  "localAddress",
  "localPort",
  "lookup",
  "maxVersion",
  "pfx",
  "proxyEnv",
  "secureContext",
  "secureProtocol",
  "socketPath",
];

const HELP = "the host makes the connection, with the system's certificates and proxy; do without the option";

export class Agent extends EventEmitter {
  options: Options;
  defaultPort = 80;
  protocol = "http:";
  keepAlive: unknown;
  keepAliveMsecs: unknown;
  maxSockets: unknown;
  maxFreeSockets: unknown;
  requests = {};
  sockets = {};
  freeSockets = {};

  static defaultMaxSockets = Infinity;

  constructor(options?: Options) {
    super();
    this.options = { ...options };
    this.keepAlive = options?.keepAlive ?? false;
    this.keepAliveMsecs = options?.keepAliveMsecs ?? 1000;
    this.maxSockets = options?.maxSockets ?? Infinity;
    this.maxFreeSockets = options?.maxFreeSockets ?? 256;
  }

  addRequest(): never {
    throw unsupported("`Agent.addRequest`");
  }

  createConnection(): never {
    throw unsupported("`Agent.createConnection`");
  }

  destroy(): void {}
}

export class HttpsAgent extends Agent {
  override defaultPort = 443;
  override protocol = "https:";
}

/** Throws unless the host's own connection is what the request and its agent ask for. */
export function checkConnection(request: Options, agent: Agent, hostname: string): void {
  if (agent.addRequest !== Agent.prototype.addRequest || agent.createConnection !== Agent.prototype.createConnection) {
    throw unsupported(
      "an HTTP agent that makes its own connections",
      "set `HTTPS_PROXY` for Pulumi, if it is for a proxy",
    );
  }
  const options = { ...request, ...agent.options };
  const refused = CONNECTION_OPTIONS.find((name) => options[name]);
  if (refused) {
    throw unsupported(`the option \`${refused}\` of an HTTP request`, HELP);
  }
  if (options.rejectUnauthorized === false) {
    throw unsupported("`rejectUnauthorized: false`", HELP);
  }
  if (options.servername && options.servername !== hostname) {
    throw unsupported("a `servername` that is not the URL's host", HELP);
  }
}
