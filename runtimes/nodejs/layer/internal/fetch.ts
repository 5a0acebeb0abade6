// `fetch`, over the host's query `http`. It follows redirects itself, so the host checks each against the grants.

import { builtin, currentSite, runWith, unsupported } from "#core";
import { exchange, STATUS_CODES, type Exchanged } from "#internal/http-exchange";

import { readSource, takeSource } from "./fetch/body";
import { FormData } from "./fetch/form-data";
import { freeze, Headers } from "./fetch/headers";
import { Request, type RequestInit, type RequestWithSettings } from "./fetch/request";
import { BODILESS_STATUSES, Received, REDIRECT_STATUSES, Response } from "./fetch/response";

export { FormData, Headers, Request, Response };

// The bundler renames a class that refers to itself.
Object.defineProperty(Request, "name", { value: "Request" });
Object.defineProperty(Response, "name", { value: "Response" });

const MAX_REDIRECTS = 20;

/** These headers are dropped with the body when a redirect turns a request into a `GET`. */
const BODY_HEADERS = ["content-encoding", "content-language", "content-location", "content-type"];

/** These do not follow a redirect to another origin. */
const CREDENTIAL_HEADERS = ["authorization", "cookie", "proxy-authorization"];

function headersToSend(request: RequestWithSettings): Map<string, string> {
  const { cache, headers, mode } = request;
  const defaults = {
    accept: "*/*",
    "accept-encoding": headers.has("range") ? "identity" : "gzip, deflate",
    "accept-language": "*",
    connection: "keep-alive",
    "user-agent": "node",
    ...(cache === "no-store" || cache === "reload" ? { "cache-control": "no-cache", pragma: "no-cache" } : {}),
    ...(cache === "no-cache" ? { "cache-control": "max-age=0" } : {}),
  };
  const all = new Map([...Object.entries(defaults), ...headers, ["sec-fetch-mode", mode]]);
  all.delete("host");
  return all;
}

function decode(body: Uint8Array, codings: string | null): Uint8Array {
  let bytes = body;
  const names = codings?.toLowerCase().split(",") ?? [];
  for (const name of names.reverse()) {
    const coding = name.trim();
    const zlib = builtin("zlib") as unknown as typeof import("node:zlib");
    // Like a browser, Node accepts a body that is cut short.
    const options = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
    if (coding === "gzip" || coding === "x-gzip") {
      bytes = zlib.gunzipSync(bytes, options);
    } else if (coding === "deflate") {
      const hasHeader = ((bytes[0] ?? 0) & 0x0f) === 8;
      bytes = hasHeader ? zlib.inflateSync(bytes, options) : zlib.inflateRawSync(bytes, options);
    } else if (coding === "br" || coding === "zstd") {
      throw unsupported(`a response that is compressed with \`${coding}\``);
    } else {
      return body;
    }
  }
  return bytes;
}

function responseOf({ status, headerList, body }: Exchanged, method: string, url: URL, redirected: boolean): Response {
  const headers = freeze(new Headers(headerList));
  const hasBody = method !== "HEAD" && !BODILESS_STATUSES.includes(status);
  const source = hasBody ? (): Uint8Array => decode(body, headers.get("content-encoding")) : null;
  const fields = {
    status,
    statusText: STATUS_CODES[status] ?? "",
    headers,
    type: "basic",
    url: url.href.replace(/#.*/s, ""),
    redirected,
  };
  return new Response(new Received(source, fields));
}

function fromDataUrl(url: URL): Response {
  const [, type, base64, data] = /^data:\s*(.*?)\s*(;\s*base64)?\s*,([^#]*)/is.exec(url.href) ?? [];
  if (data === undefined) {
    throw new Error("failed to fetch the data URL");
  }
  const text = data.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const body = Buffer.from(base64 ? atob(text) : text, "latin1");
  return responseOf(
    { status: 200, headerList: [["content-type", type || "text/plain;charset=US-ASCII"]], body },
    "GET",
    url,
    false,
  );
}

async function send(request: RequestWithSettings): Promise<Response> {
  let url = new URL(request.url);
  if (url.protocol === "data:") {
    return fromDataUrl(url);
  }
  let { method } = request;
  const headers = headersToSend(request);
  const source = takeSource(request);
  let body = source ? await readSource(source) : undefined;
  for (let redirects = 0; ; redirects++) {
    if (url.protocol !== "http:" && url.protocol !== "https:") {
      throw new Error(redirects === 0 ? "unknown scheme" : "URL scheme must be a HTTP(S) scheme");
    }
    request.signal.throwIfAborted();
    const reply = await exchange(method, url, headers, body);
    const isRedirect = REDIRECT_STATUSES.includes(reply.status);
    if (isRedirect && request.redirect === "error") {
      throw new Error("unexpected redirect");
    }
    const location = reply.headerList.find(([name]) => name === "location")?.[1];
    if (!isRedirect || location === undefined || request.redirect === "manual") {
      return responseOf(reply, method, url, redirects > 0);
    }
    if (redirects === MAX_REDIRECTS) {
      throw new Error("redirect count exceeded");
    }
    if (reply.status === 303 ? method !== "HEAD" : reply.status < 303 && method === "POST") {
      method = "GET";
      body = undefined;
      BODY_HEADERS.forEach((name) => headers.delete(name));
    }
    // Unlike other headers, a redirect's location is read as UTF-8.
    const next = new URL(Buffer.from(location, "latin1").toString(), url);
    if (next.origin !== url.origin) {
      CREDENTIAL_HEADERS.forEach((name) => headers.delete(name));
    }
    url = next;
  }
}

export function fetch(input: unknown, init?: RequestInit): Promise<Response> {
  return new Promise((resolve, reject) => {
    const request = new Request(input, init) as RequestWithSettings;
    if (request.integrity || !["", "about:client"].includes(request.referrer)) {
      throw unsupported(`the option \`${request.integrity ? "integrity" : "referrer"}\` of \`fetch\``);
    }
    const { signal } = request;
    signal.throwIfAborted();
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    const fail = (cause: NodeJS.ErrnoException): void =>
      reject(cause?.code === "ERR_WARDIAN_UNSUPPORTED" ? cause : new TypeError("fetch failed", { cause }));
    runWith({ site: currentSite() }, () => send(request))
      .then(resolve, fail)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}
