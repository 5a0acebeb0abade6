// `OutgoingMessage` and `IncomingMessage`.

import { Readable, Writable } from "node:stream";

import { codedError } from "#core";
import { asBuffer } from "#internal/argument-checks";
import { STATUS_CODES, TOKEN, type Exchanged } from "#internal/http-exchange";
import { words } from "#internal/placeholders";

type HeaderValue = string | number | string[];

/** Of these, Node keeps only the first that a response has. */
const SINGLE_HEADERS = words(`
  age authorization content-length content-type etag expires from host if-modified-since if-unmodified-since
  last-modified location max-forwards proxy-authorization referer retry-after server user-agent
`);

export function validateHeaderName(name: unknown, label = "Header name"): void {
  if (typeof name !== "string" || !TOKEN.test(name)) {
    throw codedError("ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${name}"]`, TypeError);
  }
}

export function validateHeaderValue(name: string, value: unknown): void {
  if (value === undefined) {
    throw codedError("ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`, TypeError);
  }
  if (/[^\t\x20-\x7e\x80-\xff]/.test(`${value}`)) {
    throw codedError("ERR_INVALID_CHAR", `Invalid character in header content ["${name}"]`, TypeError);
  }
}

export class OutgoingMessage extends Writable {
  headersSent = false;
  /** Each header by its name in lower case. */
  readonly #headers = new Map<string, [name: string, value: HeaderValue]>();

  #checkUnsent(verb: string): void {
    if (this.headersSent) {
      throw codedError("ERR_HTTP_HEADERS_SENT", `Cannot ${verb} headers after they are sent to the client`);
    }
  }

  setHeader(name: string, value: HeaderValue): this {
    this.#checkUnsent("set");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.#headers.set(name.toLowerCase(), [name, value]);
    return this;
  }

  setHeaders(headers: Iterable<[string, HeaderValue]>): this {
    for (const [name, value] of headers) {
      this.setHeader(name, value);
    }
    return this;
  }

  appendHeader(name: string, value: HeaderValue): this {
    const earlier = this.getHeader(name);
    return this.setHeader(name, earlier === undefined ? value : [earlier, value].flat().map(String));
  }

  removeHeader(name: string): void {
    this.#checkUnsent("remove");
    this.#headers.delete(name.toLowerCase());
  }

  getHeader(name: string): HeaderValue | undefined {
    return this.#headers.get(name.toLowerCase())?.[1];
  }

  hasHeader(name: string): boolean {
    return this.#headers.has(name.toLowerCase());
  }

  getHeaderNames(): string[] {
    return [...this.#headers.keys()];
  }

  getRawHeaderNames(): string[] {
    return Array.from(this.#headers.values(), ([name]) => name);
  }

  getHeaders(): Record<string, HeaderValue> {
    return Object.setPrototypeOf(
      Object.fromEntries(this.#headers.entries().map(([key, [, value]]) => [key, value])),
      null,
    );
  }

  flushHeaders(): void {
    this.headersSent = true;
  }

  get finished(): boolean {
    return this.writableEnded;
  }
}

export class IncomingMessage extends Readable {
  httpVersion = "1.1";
  httpVersionMajor = 1;
  httpVersionMinor = 1;
  complete = true;
  aborted = false;
  url = "";
  method = null;
  statusCode: number | null = null;
  statusMessage: string | null = null;
  headers: Record<string, string | string[]> = {};
  headersDistinct: Record<string, string[]> = Object.create(null);
  rawHeaders: string[] = [];
  trailers = {};
  rawTrailers = [];
  socket: unknown;
  req: unknown;

  constructor(socket?: unknown) {
    super();
    this.socket = socket;
  }

  get connection(): unknown {
    return this.socket;
  }

  override _read(): void {}

  /** The whole body is there already, so no time can run out. */
  setTimeout(): this {
    return this;
  }
}

export function incomingMessage({ status, headerList, body }: Exchanged, socket: unknown): IncomingMessage {
  const message = new IncomingMessage(socket);
  message.statusCode = status;
  message.statusMessage = STATUS_CODES[status] ?? "";
  for (const [name, value] of headerList) {
    message.rawHeaders.push(name, value);
    const values = (message.headersDistinct[name] ??= []);
    values.push(value);
    const joined = SINGLE_HEADERS.includes(name) ? (values[0] as string) : values.join(name === "cookie" ? "; " : ", ");
    message.headers[name] = name === "set-cookie" ? [...values] : joined;
  }
  if (body.length > 0) {
    message.push(asBuffer(body));
  }
  message.push(null);
  return message;
}
