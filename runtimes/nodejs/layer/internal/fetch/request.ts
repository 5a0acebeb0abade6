// The Fetch standard's `Request`.

import { unsupported } from "#core";
import { TOKEN } from "#internal/http-exchange";

import { Body, copySource, extract, takeSource, type Source } from "./body";
import { Headers } from "./headers";

/** The settings that a request keeps as they are given, with their defaults. */
const DEFAULTS = {
  cache: "default",
  credentials: "same-origin",
  integrity: "",
  keepalive: false,
  mode: "cors",
  redirect: "follow",
  referrer: "about:client",
  referrerPolicy: "",
};

type Settings = typeof DEFAULTS;

export interface RequestInit extends Partial<Settings> {
  method?: string;
  headers?: unknown;
  body?: unknown;
  signal?: AbortSignal | null;
  duplex?: string;
  dispatcher?: unknown;
}

/** The key under which `clone` passes a body on as it is. */
const SOURCE = Symbol("source");

export function parseUrl(text: unknown): URL {
  try {
    return new URL(`${text}`);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${text}`, { cause });
  }
}

function checkUrl(text: unknown): string {
  const url = parseUrl(text);
  if (url.username || url.password) {
    throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${text}`);
  }
  return url.href;
}

function checkMethod(method: string): string {
  if (!TOKEN.test(method)) {
    throw new TypeError(`'${method}' is not a valid HTTP method.`);
  }
  if (/^(CONNECT|TRACE|TRACK)$/i.test(method)) {
    throw new TypeError(`'${method}' HTTP method is unsupported.`);
  }
  return /^(DELETE|GET|HEAD|OPTIONS|POST|PUT)$/i.test(method) ? method.toUpperCase() : method;
}

export class Request extends Body {
  readonly #url: string;
  readonly #method: string;
  readonly #headers: Headers;
  readonly #settings: Settings;
  #signal: AbortSignal | undefined;

  static {
    for (const name of Object.keys(DEFAULTS) as (keyof Settings)[]) {
      Object.defineProperty(this.prototype, name, {
        configurable: true,
        get(this: Request) {
          return this.#settings[name];
        },
      });
    }
  }

  constructor(input: unknown, given?: (RequestInit & { [SOURCE]?: Source | null }) | null) {
    const init = given ?? {};
    if (init.dispatcher) {
      throw unsupported("the option `dispatcher` of `fetch`");
    }
    const base = input instanceof Request ? input : undefined;
    const url = base ? base.#url : checkUrl(input);
    const method = checkMethod(`${init.method ?? base?.method ?? "GET"}`);
    const headers = new Headers(init.headers ?? base?.headers);
    const [own, type] = init.body === undefined || init.body === null ? [] : extract(init.body);
    if (typeof own === "object" && init.duplex === undefined) {
      throw new TypeError("RequestInit: duplex option is required when sending a body.");
    }
    const source = SOURCE in init ? (init[SOURCE] ?? null) : (own ?? (base ? takeSource(base) : null));
    if (source && (method === "GET" || method === "HEAD")) {
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    }
    if (type && !headers.has("content-type")) {
      headers.set("content-type", type);
    }
    super(source);
    this.#url = url;
    this.#method = method;
    this.#headers = headers;
    this.#signal = init.signal === undefined && base ? base.#signal : (init.signal ?? undefined);
    const chosen = Object.entries(init).filter(([name, value]) => name in DEFAULTS && value !== undefined);
    this.#settings = { ...(base ? base.#settings : DEFAULTS), ...Object.fromEntries(chosen) };
  }

  get url(): string {
    return this.#url;
  }
  get method(): string {
    return this.#method;
  }
  get headers(): Headers {
    return this.#headers;
  }
  get signal(): AbortSignal {
    return (this.#signal ??= new AbortController().signal);
  }
  get destination(): string {
    return "";
  }
  get duplex(): string {
    return "half";
  }
  get [Symbol.toStringTag](): string {
    return "Request";
  }

  clone(): Request {
    return new Request(this, { [SOURCE]: copySource(this) });
  }
}

export type RequestWithSettings = Request & Readonly<Settings>;
