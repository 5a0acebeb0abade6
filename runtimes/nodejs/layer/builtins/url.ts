import { internal } from "#core";
import { forwarders } from "#internal/lazy";
import { refusal } from "#internal/placeholders";
import { missingArguments, validateObject } from "#internal/validate";
import { fileURLToPath, fileURLToPathBuffer, pathToFileURL } from "./url/files";
import { hostnameOf, parser, parseRecord } from "./url/record";
import { URLSearchParams } from "./url/search-params";
import { URL } from "./url/url";

const legacy = (): typeof import("#internal/legacy-url") => internal("legacy-url");

/** The class of what `url.parse` returns. */
function Url(this: Record<string, unknown>): void {
  for (const part of "protocol slashes auth host port hostname hash search query pathname path href".split(" ")) {
    this[part] = null;
  }
}

Object.assign(
  Url.prototype,
  forwarders(() => legacy().methods, ["parse", "format", "resolve", "resolveObject"]),
);

function domainToASCII(...args: unknown[]): string {
  if (args.length === 0) {
    throw missingArguments("domain");
  }
  const url = parseRecord("http://unchanged.invalid");
  const changed = url && parser().basicURLParse(`${args[0]}`, { url, stateOverride: "hostname" });
  return changed ? hostnameOf(changed) : "";
}

function domainToUnicode(...args: unknown[]): string {
  return parser().toUnicode(domainToASCII(...args)).domain;
}

function urlToHttpOptions(url: URL): object {
  validateObject(url, "url");
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  const options = Object.assign(Object.create(null), url, {
    protocol,
    hostname: hostname?.startsWith("[") ? hostname.slice(1, -1) : hostname,
    hash,
    search,
    pathname,
    path: `${pathname || ""}${search || ""}`,
    href,
  });
  if (port !== "") {
    options.port = Number(port);
  }
  if (username || password) {
    options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  }
  return options;
}

export default {
  Url,
  ...forwarders(legacy, ["parse", "resolve", "resolveObject", "format"]),
  URL,
  URLPattern: refusal("URLPattern"),
  URLSearchParams,
  domainToASCII,
  domainToUnicode,
  pathToFileURL,
  fileURLToPath,
  fileURLToPathBuffer,
  urlToHttpOptions,
};
