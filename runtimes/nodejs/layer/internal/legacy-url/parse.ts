// `url.parse`, which follows no standard.

import querystring from "node:querystring";
import url from "node:url";

import { nodeError, validateString } from "#internal/validate";

export interface Url {
  protocol: string | null;
  slashes: boolean | null;
  auth: string | null;
  host: string | null;
  port: string | null;
  hostname: string | null;
  hash: string | null;
  search: string | null;
  query: string | querystring.ParsedUrlQuery | null;
  pathname: string | null;
  path: string | null;
  href: string | null;
}

/** The protocols whose URLs always have `//` and a host. */
export const isSlashed = (protocol: string | null): boolean => /^(https?|ftp|gopher|file|wss?):?$/.test(protocol ?? "");

const percent = (character: string): string =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

function checkedHostname(hostname: string, input: string): string {
  const isAddress = hostname.startsWith("[") && hostname.endsWith("]");
  const ascii = isAddress || /^[\0-~]*$/.test(hostname) ? hostname : url.domainToASCII(hostname);
  const forbidden = isAddress ? /[\0\t\n\r #%/<>?@\\^|]/ : /^$|[\0\t\n\r #%/:<>?@[\\\]^|]/;
  if (forbidden.test(ascii)) {
    throw Object.assign(nodeError("ERR_INVALID_URL", "Invalid URL"), { input });
  }
  return isAddress ? ascii.slice(1, -1) : ascii;
}

/** Reads the credentials, the host and the port, and returns the text after them. */
function parseAuthority(parts: Url, text: string, input: string): string {
  const end = text.search(/[#/?]|$/);
  const authority = text.slice(0, end).replace(/[\t\n\r]/g, "");
  const at = authority.lastIndexOf("@");
  if (at >= 0) {
    parts.auth = decodeURIComponent(authority.slice(0, at));
  }
  const [, host = "", spill = ""] = /^([^ "%';<>\\^`{|}]*)(.*)$/s.exec(authority.slice(at + 1)) ?? [];
  const [, written = "", port] = /^(.*?)(?::(\d*))?$/s.exec(host) ?? [];
  const isAddress = written.startsWith("[") && written.endsWith("]");
  // What follows a colon and is no port goes to the path, as in `git@host:owner/repository`.
  const name = isAddress ? written : written.replace(/:.*/s, "");
  parts.port = port || null;
  parts.hostname = name === "" || name.length > 255 ? "" : checkedHostname(name.toLowerCase(), input);
  parts.host = (isAddress ? `[${parts.hostname}]` : parts.hostname) + (port ? `:${port}` : "");
  const rest = (name === written ? "" : `/${written.slice(name.length)}`) + spill + text.slice(end);
  return isAddress && !rest.startsWith("/") ? `/${rest}` : rest;
}

function setQuery(parts: Url, search: string | undefined, parsesQuery: boolean | undefined): void {
  parts.search = search ?? null;
  parts.query = parsesQuery ? querystring.parse(search?.slice(1) ?? "") : (search?.slice(1) ?? null);
}

export function parseInto(parts: Url, input: string, parsesQuery?: boolean, slashesMeanHost?: boolean): Url {
  validateString(input, "url");
  const trimmed = input.replace(/^[\0- \xa0\ufeff]+|[\0- \xa0\ufeff]+$/g, "");
  let rest = trimmed.replace(/^[^?#]*/, (start) => start.replaceAll("\\", "/"));

  const simple = !slashesMeanHost && !/#|^[^?]*@/.test(rest) && /^(\/\/?(?!\/)[^?\s]*)(\?\S*)?$/.exec(rest);
  if (simple) {
    setQuery(parts, simple[2], parsesQuery);
    return Object.assign(parts, { pathname: simple[1], path: rest, href: rest });
  }

  const written = /^[a-z\d.+-]+:/i.exec(rest)?.[0];
  parts.protocol = written?.toLowerCase() ?? null;
  rest = rest.slice(written?.length);
  const isScript = parts.protocol === "javascript:";
  if (!isScript && rest.startsWith("//") && (slashesMeanHost || written || /^\/\/[^@/]+@[^@/]+/.test(rest))) {
    parts.slashes = true;
    rest = rest.slice(2);
  }
  if (!isScript && (parts.slashes || (written && !isSlashed(written)))) {
    rest = parseAuthority(parts, rest, input);
  }
  if (!isScript) {
    rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, percent);
  }

  const [, pathname, search, hash] = /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(rest) ?? [];
  parts.hash = hash ?? null;
  setQuery(parts, search, parsesQuery);
  parts.pathname = pathname || (isSlashed(parts.protocol) && parts.hostname ? "/" : null);
  parts.path = `${parts.pathname ?? ""}${search ?? ""}` || null;
  parts.href = formatParts(parts);
  return parts;
}

export function formatParts(parts: Partial<Url>): string {
  const { auth, hostname, port, query } = parts;
  let host = parts.host || "";
  if (!host && hostname) {
    const isBareAddress = hostname.includes(":") && !/^\[.*\]$/s.test(hostname);
    host = (isBareAddress ? `[${hostname}]` : hostname) + (port ? `:${port}` : "");
  }
  if (host && auth) {
    host = `${querystring.escape(auth).replaceAll("%3A", ":")}@${host}`;
  }

  const protocol = (parts.protocol || "").replace(/[^:]$/, "$&:");
  let pathname = (parts.pathname || "").replace(/[#?]/g, percent);
  if (parts.slashes || (host && isSlashed(protocol))) {
    pathname = pathname.replace(/^[^/]/, "/$&");
    host = `//${host}`;
  } else if (protocol === "file:") {
    host = "//";
  }

  const fields = typeof query === "object" ? querystring.stringify(query ?? {}) : "";
  const search = (parts.search || (fields && `?${fields}`)).replaceAll("#", "%23").replace(/^[^?]/, "?$&");
  return protocol + host + pathname + search + (parts.hash || "").replace(/^[^#]/, "#$&");
}
