// `ClientRequest`. The request is sent when its body has ended, and the response comes whole.

import { EventEmitter } from "node:events";
import type { RequestOptions } from "node:http";
import { urlToHttpOptions } from "node:url";

import { codedError, currentSite, defer, nextTick, runWith, unsupported } from "#core";
import { exchange, type Exchanged } from "#internal/http-exchange";

import { checkConnection, type Agent } from "./agent";
import { incomingMessage, OutgoingMessage, validateHeaderName, type IncomingMessage } from "./messages";

/** A request's socket, on which clients set options and timeouts. It carries no data. */
class Socket extends EventEmitter {
  connecting = false;
  destroyed = false;
  readonly #request: ClientRequest;

  constructor(request: ClientRequest) {
    super();
    this.#request = request;
  }

  setTimeout(milliseconds: number, callback?: () => void): this {
    this.#request.setTimeout(milliseconds);
    return callback ? this.once("timeout", callback) : this;
  }

  destroy(error?: Error): this {
    this.#request.destroy(error);
    return this;
  }

  setKeepAlive(): this {
    return this;
  }
  setNoDelay(): this {
    return this;
  }
  ref(): this {
    return this;
  }
  unref(): this {
    return this;
  }
}

/** Takes `(url?, options?, callback?)`. */
export function optionsOf(args: unknown[]): [RequestOptions, ((response: IncomingMessage) => void) | undefined] {
  const [first] = args;
  const hasUrl = typeof first === "string" || first instanceof URL;
  const given = args[hasUrl ? 1 : 0];
  const options = { ...(hasUrl ? urlToHttpOptions(new URL(first)) : {}), ...(typeof given === "object" ? given : {}) };
  return [options, args.find((argument) => typeof argument === "function") as () => void];
}

export class ClientRequest extends OutgoingMessage {
  method: string;
  path: string;
  host: string;
  protocol: string;
  agent: Agent;
  aborted = false;
  reusedSocket = false;
  socket: Socket | null = null;
  res: IncomingMessage | null = null;
  readonly #origin: string;
  readonly #site = currentSite();
  readonly #body: Buffer[] = [];
  #headerEncoding: BufferEncoding = "latin1";
  #timer: NodeJS.Timeout | undefined;

  constructor(
    options: RequestOptions,
    callback: ((response: IncomingMessage) => void) | undefined,
    defaultAgent: Agent,
  ) {
    super({ autoDestroy: false, signal: options.signal });
    this.agent =
      typeof options.agent === "object" && options.agent ? (options.agent as unknown as Agent) : defaultAgent;
    this.protocol = options.protocol ?? defaultAgent.protocol;
    this.host = options.hostname || options.host || "localhost";
    checkConnection(options as Record<string, unknown>, this.agent, this.host);
    if (this.protocol !== this.agent.protocol) {
      const message = `Protocol "${this.protocol}" not supported. Expected "${this.agent.protocol}"`;
      throw codedError("ERR_INVALID_PROTOCOL", message, TypeError);
    }
    validateHeaderName(options.method || "GET", "Method");
    this.method = (options.method || "GET").toUpperCase();
    this.path = options.path || "/";
    if (/[^\x21-\xff]/.test(this.path)) {
      throw codedError("ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters", TypeError);
    }
    if (!this.path.startsWith("/")) {
      throw unsupported("an HTTP request to a proxy", "leave the proxy to the host, which honours `HTTPS_PROXY`");
    }
    const address = /^[^[].*:|^:/.test(this.host) ? `[${this.host}]` : this.host;
    const url = new URL(
      `${this.protocol}//${address}:${options.port || options.defaultPort || this.agent.defaultPort}`,
    );
    this.#origin = url.origin;
    this.#setFirstHeaders(options, url.host);
    if (callback) {
      this.once("response", callback);
    }
    if (options.timeout) {
      this.setTimeout(options.timeout);
    }
    nextTick(() => {
      this.socket = new Socket(this);
      this.emit("socket", this.socket);
    });
  }

  #setFirstHeaders({ auth, headers }: RequestOptions, host: string): void {
    if (Array.isArray(headers)) {
      const flat = headers.flat() as string[];
      for (let index = 0; index < flat.length; index += 2) {
        this.appendHeader(flat[index] as string, flat[index + 1] as string);
      }
    } else {
      this.setHeaders(Object.entries(headers ?? {}) as [string, string][]);
    }
    if (!this.hasHeader("host")) {
      this.setHeader("Host", host);
    }
    if (auth && !this.hasHeader("authorization")) {
      this.setHeader("Authorization", `Basic ${Buffer.from(auth).toString("base64")}`);
    }
    // A client that sends `Expect` waits for `100 Continue` before it sends the body.
    if (this.hasHeader("expect")) {
      nextTick(() => this.emit("continue"));
    }
  }

  override write(...args: unknown[]): boolean {
    if (this.hasHeader("content-length")) {
      this.#noteUnchunked(...args);
    }
    return Reflect.apply(super.write, this, args);
  }

  override end(...args: unknown[]): this {
    this.#noteUnchunked(...args);
    return Reflect.apply(super.end, this, args);
  }

  /** Node.js joins the headers to a first text that is not sent in chunks, and so sends them in that text's UTF-8. */
  #noteUnchunked(data?: unknown, encoding?: unknown): void {
    const isUtf8 = typeof data === "string" && data !== "" && (typeof encoding !== "string" || encoding === "utf8");
    if (isUtf8 && !this.headersSent && !this.hasHeader("transfer-encoding")) {
      this.#headerEncoding = "utf8";
    }
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.headersSent = true;
    this.#body.push(Buffer.from(chunk));
    done();
  }

  override _final(done: () => void): void {
    this.headersSent = true;
    const headers = new Map([["connection", "keep-alive"]]);
    for (const [name, value] of Object.entries(this.getHeaders())) {
      const text = [value].flat().join(name === "cookie" ? "; " : ", ");
      headers.set(name, Buffer.from(text, this.#headerEncoding).toString("latin1"));
    }
    headers.delete("expect");
    const body = this.#body.length > 0 ? Buffer.concat(this.#body) : undefined;
    const sent = runWith({ site: this.#site }, () =>
      exchange(this.method, new URL(this.#origin + this.path), headers, body),
    );
    sent.then(
      (reply) => defer(() => this.#receive(reply)),
      (error) => this.destroy(error),
    );
    done();
  }

  #receive(reply: Exchanged): void {
    clearTimeout(this.#timer);
    if (this.destroyed) {
      return;
    }
    const response = incomingMessage(reply, this.socket);
    response.req = this;
    this.res = response;
    response.once("close", () => this.destroy());
    if (!this.emit("response", response)) {
      response.resume();
    }
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    clearTimeout(this.#timer);
    this.res?.destroy();
    done(error ?? (this.res ? null : codedError("ECONNRESET", "socket hang up")));
  }

  abort(): void {
    if (!this.aborted) {
      this.aborted = true;
      nextTick(() => this.emit("abort"));
      this.destroy();
    }
  }

  /** The time is for the whole response, since the host does not tell of its progress. */
  setTimeout(milliseconds: number, callback?: () => void): this {
    clearTimeout(this.#timer);
    if (milliseconds > 0 && !this.res && !this.destroyed) {
      this.#timer = setTimeout(() => {
        this.socket?.emit("timeout");
        this.emit("timeout");
      }, milliseconds);
    }
    return callback ? this.once("timeout", callback) : this;
  }

  setNoDelay(): void {}

  setSocketKeepAlive(): void {}
}
