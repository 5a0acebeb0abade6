// Stand-ins for the built-ins that have no file. Libraries import many that they never use, so each has all of Node's
// export names, and only using one throws.

import { builtin, memoize, unsupported } from "#core";
import { refusal, refusals, words } from "#internal/placeholders";

import { isIP, isIPv4, isIPv6 } from "./unsupported/addresses";

interface StandIn {
  /** The functions and classes. */
  refused?: string;
  /** The other exports. */
  values?: (module: string) => object;
}

const NETWORK_HELP = "use `fetch` or `node:https`, with the grant `http`";
const NETWORK_MODULES = /^(dgram|dns|http2|net|tls)\b/;

const DNS_FUNCTIONS = `
  getDefaultResultOrder getServers lookup lookupService resolve resolve4 resolve6 resolveAny resolveCaa resolveCname
  resolveMx resolveNaptr resolveNs resolvePtr Resolver resolveSoa resolveSrv resolveTlsa resolveTxt reverse
  setDefaultResultOrder setServers
`;

const DNS_ERRORS = `
  ADDRGETNETWORKPARAMS BADFAMILY BADFLAGS BADHINTS BADNAME BADQUERY BADRESP BADSTR CANCELLED CONNREFUSED DESTRUCTION
  FILE FORMERR LOADIPHLPAPI NODATA NOMEM NONAME NOTFOUND NOTIMP NOTINITIALIZED REFUSED SERVFAIL TIMEOUT
`;

const ignore = (): void => undefined;

/** Values that throw on any use but being passed around. */
function opaque(module: string, names: string): object {
  const value = (name: string): object => {
    const refuse = refusal(`${module}.${name}`);
    return new Proxy({}, { get: refuse, set: refuse, has: refuse, ownKeys: refuse });
  };
  return Object.fromEntries(words(names).map((name) => [name, value(name)]));
}

function symbols(names: string): object {
  return Object.fromEntries(words(names).map((name) => [name, Symbol(name)]));
}

/** The exports that a module shares with another. */
function from(module: string, names: string): object {
  return Object.fromEntries(words(names).map((name) => [name, builtin(module)[name]]));
}

function dnsErrors(): object {
  return { ...Object.fromEntries(words(DNS_ERRORS).map((name) => [name, `E${name}`])), EOF: "EOF" };
}

const inspector: StandIn = {
  refused: "open Session waitForDebugger",
  values: (module) => ({
    ...opaque(module, "console DOMStorage Network NetworkResources"),
    close: ignore,
    url: ignore,
  }),
};

const STAND_INS: Record<string, StandIn> = {
  _http_agent: { values: () => from("http", "Agent globalAgent") },
  _http_client: { values: () => from("http", "ClientRequest") },
  _http_common: {
    refused: "_checkInvalidHeaderChar _checkIsHttpToken freeParser HTTPParser isLenient prepareError",
    values: (module) => ({
      ...opaque(module, "chunkExpression continueExpression methods parsers"),
      ...symbols("kIncomingMessage kSkipPendingData"),
      CRLF: "\r\n",
    }),
  },
  _http_incoming: { refused: "readStart readStop", values: () => from("http", "IncomingMessage") },
  _http_outgoing: {
    refused: "parseUniqueHeadersOption",
    values: () => ({
      ...from("http", "OutgoingMessage validateHeaderName validateHeaderValue"),
      ...symbols("kHighWaterMark kUniqueHeaders"),
    }),
  },
  _http_server: {
    refused: "_connectionListener httpServerPreClose Server ServerResponse setupConnectionsTracking storeHTTPOptions",
    values: () => ({ ...from("http", "STATUS_CODES"), ...symbols("kConnectionsCheckingInterval kServerResponse") }),
  },
  _tls_common: { refused: "createSecureContext SecureContext translatePeerCertificate" },
  _tls_wrap: { refused: "connect createServer Server TLSSocket" },
  cluster: {
    refused: "disconnect fork setupMaster setupPrimary Worker",
    values: () => ({
      isMaster: true,
      isPrimary: true,
      isWorker: false,
      SCHED_NONE: 1,
      SCHED_RR: 2,
      schedulingPolicy: 2,
      settings: {},
      workers: {},
    }),
  },
  dgram: { refused: "_createSocketHandle createSocket Socket" },
  dns: {
    refused: DNS_FUNCTIONS,
    values: () => ({ ...dnsErrors(), ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8, promises: standIn("dns/promises") }),
  },
  "dns/promises": { refused: DNS_FUNCTIONS, values: dnsErrors },
  domain: { refused: "create createDomain Domain", values: () => ({ _stack: [], active: null }) },
  inspector,
  "inspector/promises": inspector,
  repl: {
    refused: "isValidSyntax Recoverable REPLServer start writer",
    values: () => symbols("REPL_MODE_SLOPPY REPL_MODE_STRICT"),
  },
  sea: { refused: "getAsset getAssetAsBlob getAssetKeys getRawAsset", values: () => ({ isSea: () => false }) },
  sqlite: { refused: "backup DatabaseSync Session StatementSync", values: (module) => opaque(module, "constants") },
  test: {
    refused: "after afterEach before beforeEach describe expectFailure it only run skip suite test todo",
    values: (module) => opaque(module, "assert mock snapshot"),
  },
  "test/reporters": { refused: "dot junit lcov spec tap" },
  tls: {
    refused: `
      checkServerIdentity connect convertALPNProtocols createSecureContext createServer getCACertificates getCiphers
      SecureContext Server setDefaultCACertificates TLSSocket
    `,
    values: (module) => ({
      ...opaque(module, "DEFAULT_CIPHERS rootCertificates"),
      CLIENT_RENEG_LIMIT: 3,
      CLIENT_RENEG_WINDOW: 600,
      DEFAULT_ECDH_CURVE: "auto",
      DEFAULT_MAX_VERSION: "TLSv1.3",
      DEFAULT_MIN_VERSION: "TLSv1.2",
    }),
  },
  trace_events: { refused: "createTracing", values: () => ({ getEnabledCategories: ignore }) },
  tty: { refused: "ReadStream WriteStream", values: () => ({ isatty: () => false }) },
  v8: {
    refused: `
      cachedDataVersionTag DefaultDeserializer DefaultSerializer deserialize Deserializer GCProfiler
      getCppHeapStatistics getHeapCodeStatistics getHeapSnapshot getHeapSpaceStatistics
      isStringOneByteRepresentation queryObjects serialize Serializer setHeapSnapshotNearHeapLimit startCpuProfile
      stopCoverage takeCoverage writeHeapSnapshot
    `,
    values: (module) => ({
      promiseHooks: refusals(`${module}.promiseHooks`, "createHook onAfter onBefore onInit onSettled"),
      // npm's own packages, with which Pulumi finds a serialized function's dependencies, size a cache by the limit.
      getHeapStatistics: () =>
        new Proxy(
          { heap_size_limit: 2 ** 32 },
          {
            get(known, name): unknown {
              if (typeof name === "string" && name.includes("_") && !(name in known)) {
                throw unsupported(`\`v8.getHeapStatistics().${name}\``);
              }
              return Reflect.get(known, name);
            },
          },
        ),
      setFlagsFromString: ignore,
      startupSnapshot: {
        ...refusals(
          `${module}.startupSnapshot`,
          "addDeserializeCallback addSerializeCallback setDeserializeMainFunction",
        ),
        isBuildingSnapshot: () => false,
      },
    }),
  },
  wasi: { refused: "WASI" },
  worker_threads: {
    refused: `
      BroadcastChannel getEnvironmentData isMarkedAsUntransferable markAsUntransferable MessageChannel MessagePort
      moveMessagePortToContext postMessageToThread receiveMessageOnPort setEnvironmentData Worker
    `,
    values: (module) => ({
      ...opaque(module, "locks"),
      isInternalThread: false,
      isMainThread: true,
      markAsUncloneable: ignore,
      parentPort: null,
      resourceLimits: {},
      SHARE_ENV: Symbol.for("nodejs.worker_threads.SHARE_ENV"),
      threadId: 0,
      threadName: "",
      workerData: null,
    }),
  },
  net: {
    refused: `
      _createServerHandle _normalizeArgs BlockList connect createConnection createServer getDefaultAutoSelectFamily
      getDefaultAutoSelectFamilyAttemptTimeout Server setDefaultAutoSelectFamily
      setDefaultAutoSelectFamilyAttemptTimeout Socket SocketAddress Stream
    `,
    values: () => ({ isIP, isIPv4, isIPv6 }),
  },
  http2: {
    refused: `
      connect createSecureServer createServer getDefaultSettings getPackedSettings getUnpackedSettings
      Http2ServerRequest Http2ServerResponse performServerHandshake
    `,
    values: () => ({ ...symbols("sensitiveHeaders"), constants: http2Constants() }),
  },
};

/** Clients destructure these as they load. A header's name follows from the constant's, and the rest throw on use. */
function http2Constants(): object {
  const valueOf = (name: string): unknown => {
    const header = /^HTTP2_HEADER_(\w+)/.exec(name)?.[1]?.toLowerCase().replaceAll("_", "-");
    if (header) {
      return /^(authority|method|path|protocol|scheme|status)$/.test(header) ? `:${header}` : header;
    }
    return Object.values(opaque("http2.constants", name))[0];
  };
  return new Proxy(
    {},
    { get: (target, key) => (typeof key === "string" && /^[A-Z]/.test(key) ? valueOf(key) : Reflect.get(target, key)) },
  );
}

export const standIn: (name: string) => object = memoize((name: string) => {
  const known = STAND_INS[name];
  if (!known) {
    throw unsupported(`the module \`node:${name}\``);
  }
  const help = NETWORK_MODULES.test(name) ? NETWORK_HELP : undefined;
  return { ...(known.refused ? refusals(name, known.refused, help) : {}), ...known.values?.(name) };
});
