// The functions of `url` that are older than the URL Standard.

import url from "node:url";

import { invalidType } from "#internal/validate";
import { formatParts, parseInto, type Url } from "./legacy-url/parse";
import { resolveInto } from "./legacy-url/resolve";

interface FormatOptions {
  auth?: boolean;
  fragment?: boolean;
  search?: boolean;
  unicode?: boolean;
}

const UrlClass: new () => Url = Reflect.get(url, "Url");

export function parse(input: string | Url, parsesQuery?: boolean, slashesMeanHost?: boolean): Url {
  return input instanceof UrlClass ? input : parseInto(new UrlClass(), input, parsesQuery, slashesMeanHost);
}

function formatStandard(given: URL, { auth = true, fragment = true, search = true, unicode }: FormatOptions): string {
  const copy = new url.URL(given.href);
  if (!auth) {
    copy.username = "";
    copy.password = "";
  }
  if (!fragment) {
    copy.hash = "";
  }
  if (!search) {
    copy.search = "";
  }
  if (!unicode || !copy.hostname.includes("xn--")) {
    return copy.href;
  }
  const searchFrom = copy.username || copy.password ? copy.href.indexOf("@") : copy.protocol.length;
  const start = copy.href.indexOf(copy.hostname, searchFrom);
  return copy.href.slice(0, start) + url.domainToUnicode(copy.hostname) + copy.href.slice(start + copy.hostname.length);
}

export function format(given: unknown, options?: FormatOptions): string {
  if (typeof given === "string") {
    return formatParts(parse(given));
  }
  if (typeof given !== "object" || given === null) {
    throw invalidType("urlObject", "one of type object or string", given);
  }
  return given instanceof url.URL ? formatStandard(given, options ?? {}) : formatParts(given);
}

function resolved(base: string | Url, relative: string | Url): Url {
  const result = Object.assign(new UrlClass(), parse(base, false, true));
  resolveInto(result, parse(relative, false, true));
  result.path = `${result.pathname ?? ""}${result.search ?? ""}` || null;
  result.href = formatParts(result);
  return result;
}

export function resolve(base: string | Url, relative: string | Url): string {
  return formatParts(resolved(base, relative));
}

export function resolveObject(base: string | Url, relative: string | Url): string | Url {
  return base ? resolved(base, relative) : relative;
}

/** The methods of `Url`. */
export const methods = {
  parse(this: Url, input: string, parsesQuery?: boolean, slashesMeanHost?: boolean): Url {
    return parseInto(this, input, parsesQuery, slashesMeanHost);
  },
  format(this: Url): string {
    return formatParts(this);
  },
  resolve(this: Url, relative: string): string {
    return resolve(this, relative);
  },
  resolveObject(this: Url, relative: string): Url {
    return resolved(this, relative);
  },
};
