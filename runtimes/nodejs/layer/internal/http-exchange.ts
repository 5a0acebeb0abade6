// What `fetch` and `http` share: the names of statuses, and the host's query.

import { callHost, unsupported } from "#core";

// prettier-ignore
export const STATUS_CODES: Record<number, string> = {
  100: "Continue", 101: "Switching Protocols", 102: "Processing", 103: "Early Hints", 200: "OK", 201: "Created",
  202: "Accepted", 203: "Non-Authoritative Information", 204: "No Content", 205: "Reset Content",
  206: "Partial Content", 207: "Multi-Status", 208: "Already Reported", 226: "IM Used", 300: "Multiple Choices",
  301: "Moved Permanently", 302: "Found", 303: "See Other", 304: "Not Modified", 305: "Use Proxy",
  307: "Temporary Redirect", 308: "Permanent Redirect", 400: "Bad Request", 401: "Unauthorized",
  402: "Payment Required", 403: "Forbidden", 404: "Not Found", 405: "Method Not Allowed", 406: "Not Acceptable",
  407: "Proxy Authentication Required", 408: "Request Timeout", 409: "Conflict", 410: "Gone", 411: "Length Required",
  412: "Precondition Failed", 413: "Payload Too Large", 414: "URI Too Long", 415: "Unsupported Media Type",
  416: "Range Not Satisfiable", 417: "Expectation Failed", 418: "I'm a Teapot", 421: "Misdirected Request",
  422: "Unprocessable Entity", 423: "Locked", 424: "Failed Dependency", 425: "Too Early", 426: "Upgrade Required",
  428: "Precondition Required", 429: "Too Many Requests", 431: "Request Header Fields Too Large",
  451: "Unavailable For Legal Reasons", 500: "Internal Server Error", 501: "Not Implemented", 502: "Bad Gateway",
  503: "Service Unavailable", 504: "Gateway Timeout", 505: "HTTP Version Not Supported", 506: "Variant Also Negotiates",
  507: "Insufficient Storage", 508: "Loop Detected", 509: "Bandwidth Limit Exceeded", 510: "Not Extended",
  511: "Network Authentication Required",
};

/** A method or the name of a header. */
export const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

export interface Exchanged {
  status: number;
  /** The names are in lower case. A value has one character for each byte, as in Node.js. */
  headerList: [name: string, value: string][];
  body: Uint8Array;
}

interface Reply extends Omit<Exchanged, "headerList"> {
  headerList: [name: string, value: Uint8Array][];
}

/** The host frames the message itself. */
const FRAMING_HEADERS = ["content-length", "host", "transfer-encoding"];

/** Sends one request, and follows no redirect. The names of the headers are in lower case. */
export function exchange(
  method: string,
  url: URL,
  given: Map<string, string>,
  body: Uint8Array | undefined,
): Promise<Exchanged> {
  const host = given.get("host")?.toLowerCase();
  if (host !== undefined && host !== url.host && host !== `${url.host}:${url.protocol === "https:" ? 443 : 80}`) {
    throw unsupported("a `Host` header that is not the URL's host", "name the host in the URL");
  }
  if (method === "CONNECT" || given.has("upgrade")) {
    throw unsupported("an HTTP tunnel or upgrade");
  }
  const headers = new Map([...given].filter(([name]) => !FRAMING_HEADERS.includes(name)));
  if (body?.length === 0 || (!body && /^(PATCH|POST|PUT)$/.test(method))) {
    headers.set("content-length", "0");
  }
  // A client offers `br` and `zstd` if `zlib` has functions for them, but here those functions only throw.
  const offered = headers.get("accept-encoding")?.split(",");
  if (offered?.some((coding) => coding.trim().startsWith("gzip"))) {
    const supported = offered.filter((coding) => !/^\s*(br|zstd)\b/.test(coding));
    headers.set("accept-encoding", supported.join().trim());
  }
  const target = url.href.replace(/#.*/s, "");
  const encoded = Object.fromEntries(Array.from(headers, ([name, value]) => [name, Buffer.from(value, "latin1")]));
  const reply = callHost<Reply>("http", { method, url: target, headers: encoded, body, redirect: "manual" });
  return reply.then(({ status, headerList, body }) => ({
    status,
    headerList: headerList.map(([name, value]) => [name, Buffer.from(value).toString("latin1")]),
    body,
  }));
}
