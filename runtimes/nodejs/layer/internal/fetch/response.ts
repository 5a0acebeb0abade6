// The Fetch standard's `Response`.

import { Body, copySource, extract, type Source } from "./body";
import { freeze, Headers } from "./headers";
import { parseUrl } from "./request";

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: unknown;
}

interface Fields {
  status: number;
  statusText: string;
  headers: Headers;
  type: string;
  url: string;
  redirected: boolean;
}

export const BODILESS_STATUSES = [101, 204, 205, 304];
export const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** What the layer gives the constructor in place of a program's arguments, which are checked. */
export class Received {
  readonly source: Source | null;
  readonly fields: Fields;

  constructor(source: Source | null, fields: Partial<Fields>) {
    this.source = source;
    this.fields = {
      status: 200,
      statusText: "",
      headers: new Headers(),
      type: "default",
      url: "",
      redirected: false,
      ...fields,
    };
  }
}

function check(body: unknown, init: ResponseInit, givenType?: string): Received {
  const status = Number(init.status ?? 200);
  if (!(status >= 200 && status <= 599)) {
    throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
  }
  const headers = new Headers(init.headers);
  const [source = null, type] = body === undefined || body === null ? [] : extract(body);
  if (source && BODILESS_STATUSES.includes(status)) {
    throw new TypeError(`Response constructor: Invalid response status code ${status}`);
  }
  if (type && !headers.has("content-type")) {
    headers.set("content-type", givenType ?? type);
  }
  return new Received(source, { status, statusText: `${init.statusText ?? ""}`, headers });
}

export class Response extends Body {
  readonly #fields: Fields;

  constructor(body?: unknown, init?: ResponseInit | null) {
    const { source, fields } = body instanceof Received ? body : check(body, init ?? {});
    super(source);
    this.#fields = fields;
  }

  static json(data: unknown, init?: ResponseInit): Response {
    const text = JSON.stringify(data);
    if (text === undefined) {
      throw new TypeError("Value is not JSON serializable");
    }
    return new Response(check(text, init ?? {}, "application/json"));
  }

  static error(): Response {
    return new Response(new Received(null, { status: 0, type: "error", headers: freeze(new Headers()) }));
  }

  static redirect(url: unknown, status = 302): Response {
    const location = parseUrl(url).href;
    if (!REDIRECT_STATUSES.includes(status)) {
      throw new RangeError(`Invalid status code ${status}`);
    }
    return new Response(new Received(null, { status, headers: freeze(new Headers({ location })) }));
  }

  get status(): number {
    return this.#fields.status;
  }
  get statusText(): string {
    return this.#fields.statusText;
  }
  get ok(): boolean {
    return this.status >= 200 && this.status <= 299;
  }
  get headers(): Headers {
    return this.#fields.headers;
  }
  get type(): string {
    return this.#fields.type;
  }
  get url(): string {
    return this.#fields.url;
  }
  get redirected(): boolean {
    return this.#fields.redirected;
  }
  get [Symbol.toStringTag](): string {
    return "Response";
  }

  clone(): Response {
    const headers = new Headers(this.headers);
    return new Response(
      new Received(copySource(this), { ...this.#fields, headers: this.type === "default" ? headers : freeze(headers) }),
    );
  }

  [Symbol.for("nodejs.util.inspect.custom")](
    _depth: number,
    options: object,
    inspect: (...args: unknown[]) => string,
  ): string {
    const { status, statusText, headers, body, bodyUsed, ok, redirected, type, url } = this;
    return `Response ${inspect({ status, statusText, headers, body, bodyUsed, ok, redirected, type, url }, options)}`;
  }
}
