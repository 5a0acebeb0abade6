// The parts of a URL.

import type { UrlRecord } from "whatwg-url/lib/url-state-machine.js";

import { internal } from "#core";

export type { UrlRecord };

export const parser = (): typeof import("#internal/url-parser") => internal("url-parser");

/** A URL that parsing would leave as it is, if it also passes `NEEDS_PARSER`. Most URLs of programs are such. */
const PLAIN =
  /^(?:(https?):\/\/((?:[a-z\d-]+\.)*[a-z][a-z\d-]*)|file:\/\/(?=\/))(\/[\w./@+=,~%-]*)?(?:\?([\w./@+=,~%&:-]*))?$/;
const NEEDS_PARSER = /\/\.\.?(?:[/?]|$)|%2e|xn--/i;

export function parseRecord(input: string, base?: UrlRecord): UrlRecord | null {
  const plain = PLAIN.exec(input);
  if (!plain || NEEDS_PARSER.test(input)) {
    return parser().basicURLParse(input.toWellFormed(), { baseURL: base });
  }
  const [, scheme = "file", host = "", path = "/", query = null] = plain;
  return {
    scheme,
    username: "",
    password: "",
    host,
    port: null,
    path: path.slice(1).split("/"),
    query,
    fragment: null,
  };
}

export function hostnameOf({ host }: UrlRecord): string {
  return typeof host === "string" || host === null ? (host ?? "") : parser().serializeHost(host);
}

export const hostOf = (url: UrlRecord): string => hostnameOf(url) + (url.port === null ? "" : `:${url.port}`);

export const pathOf = ({ path }: UrlRecord): string =>
  typeof path === "string" ? path : path.map((segment) => `/${segment}`).join("");

export function serialize(url: UrlRecord): string {
  const path = pathOf(url);
  const credentials = url.username + (url.password && `:${url.password}`);
  let authority = `//${credentials && `${credentials}@`}${hostOf(url)}`;
  if (url.host === null) {
    // A path that starts with two slashes must not be read as a host.
    authority = path.startsWith("//") ? "/." : "";
  }
  const query = url.query === null ? "" : `?${url.query}`;
  const fragment = url.fragment === null ? "" : `#${url.fragment}`;
  return `${url.scheme}:${authority}${path}${query}${fragment}`;
}
