import {
  Agent,
  client,
  IncomingMessage,
  OutgoingMessage,
  publicClientRequest,
  validateHeaderName,
  validateHeaderValue,
} from "#internal/http";
import { STATUS_CODES } from "#internal/http-exchange";
import { refusals, words } from "#internal/placeholders";

const MISSING = `
  _connectionListener CloseEvent createServer MessageEvent Server ServerResponse setGlobalProxyFromEnv WebSocket
`;

const METHODS = `
  ACL BIND CHECKOUT CONNECT COPY DELETE GET HEAD LINK LOCK M-SEARCH MERGE MKACTIVITY MKCALENDAR MKCOL MOVE NOTIFY
  OPTIONS PATCH POST PROPFIND PROPPATCH PURGE PUT QUERY REBIND REPORT SEARCH SOURCE SUBSCRIBE TRACE UNBIND UNLINK UNLOCK
  UNSUBSCRIBE
`;

const http = {
  ...refusals("http", MISSING),
  ...client((): Agent => http.globalAgent),
  Agent,
  ClientRequest: publicClientRequest((): Agent => http.globalAgent),
  IncomingMessage,
  OutgoingMessage,
  METHODS: words(METHODS),
  STATUS_CODES,
  globalAgent: new Agent({ keepAlive: true }),
  maxHeaderSize: 16384,
  setMaxIdleHTTPParsers: (): void => undefined,
  validateHeaderName,
  validateHeaderValue,
};

export default http;
