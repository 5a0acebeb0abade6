import { unsupported } from "#core";
import { missingArguments, nodeError } from "#internal/validate";
import { exposeInterface } from "../../internal/web/interface";
import { hostnameOf, hostOf, parser, parseRecord, pathOf, serialize, type UrlRecord } from "./record";
import { bindParams, URLSearchParams } from "./search-params";

function tryParse(args: unknown[]): UrlRecord | null {
  if (args.length === 0) {
    throw missingArguments("url");
  }
  const input = `${args[0]}`;
  const base = args[1] === undefined ? undefined : parseRecord(`${args[1]}`);
  return base === null ? null : parseRecord(input, base);
}

function mustParse(args: unknown[]): UrlRecord {
  const record = tryParse(args);
  if (!record) {
    const base = args[1] === undefined ? {} : { base: `${args[1]}` };
    throw Object.assign(nodeError("ERR_INVALID_URL", "Invalid URL"), { input: `${args[0]}` }, base);
  }
  return record;
}

export class URL {
  #url: UrlRecord;
  #params: URLSearchParams | undefined;

  constructor(...args: unknown[]) {
    this.#url = mustParse(args);
  }

  static parse(...args: unknown[]): URL | null {
    return tryParse(args) && new URL(...args);
  }

  static canParse(...args: unknown[]): boolean {
    return tryParse(args) !== null;
  }

  static createObjectURL(): never {
    throw unsupported("`URL.createObjectURL`");
  }

  static revokeObjectURL(): void {}

  toString(): string {
    return serialize(this.#url);
  }

  get href(): string {
    return serialize(this.#url);
  }

  set href(value: string) {
    this.#url = mustParse([value]);
    this.#updateParams();
  }

  get origin(): string {
    const { scheme } = this.#url;
    return scheme === "http" || scheme === "https"
      ? `${scheme}://${hostOf(this.#url)}`
      : parser().serializeURLOrigin(this.#url);
  }

  get protocol(): string {
    return `${this.#url.scheme}:`;
  }

  set protocol(value: string) {
    this.#parseInto("scheme start", `${value}:`);
  }

  get username(): string {
    return this.#url.username;
  }

  set username(value: string) {
    if (this.#hasServer) {
      parser().setTheUsername(this.#url, `${value}`.toWellFormed());
    }
  }

  get password(): string {
    return this.#url.password;
  }

  set password(value: string) {
    if (this.#hasServer) {
      parser().setThePassword(this.#url, `${value}`.toWellFormed());
    }
  }

  get host(): string {
    return hostOf(this.#url);
  }

  set host(value: string) {
    if (Array.isArray(this.#url.path)) {
      this.#parseInto("host", value);
    }
  }

  get hostname(): string {
    return hostnameOf(this.#url);
  }

  set hostname(value: string) {
    if (Array.isArray(this.#url.path)) {
      this.#parseInto("hostname", value);
    }
  }

  get port(): string {
    return `${this.#url.port ?? ""}`;
  }

  set port(value: string) {
    if (`${value}` === "") {
      this.#url.port = null;
    } else if (this.#hasServer) {
      this.#parseInto("port", value);
    }
  }

  get pathname(): string {
    return pathOf(this.#url);
  }

  set pathname(value: string) {
    if (Array.isArray(this.#url.path)) {
      this.#url.path = [];
      this.#parseInto("path start", value);
    }
  }

  get search(): string {
    return this.#url.query ? `?${this.#url.query}` : "";
  }

  set search(value: string) {
    this.#setSuffix("query", "?", `${value}`);
    this.#updateParams();
  }

  get searchParams(): URLSearchParams {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#updateParams();
    }
    return this.#params;
  }

  get hash(): string {
    return this.#url.fragment ? `#${this.#url.fragment}` : "";
  }

  set hash(value: string) {
    this.#setSuffix("fragment", "#", `${value}`);
  }

  toJSON(): string {
    return serialize(this.#url);
  }

  get #hasServer(): boolean {
    return this.#url.host !== null && this.#url.host !== "" && this.#url.scheme !== "file";
  }

  #parseInto(state: string, value: string): void {
    parser().basicURLParse(`${value}`.toWellFormed(), { url: this.#url, stateOverride: state });
  }

  #setSuffix(part: "query" | "fragment", mark: string, value: string): void {
    this.#url[part] = value === "" ? null : "";
    if (value !== "") {
      this.#parseInto(part, value[0] === mark ? value.slice(1) : value);
    }
  }

  #updateParams(): void {
    if (this.#params) {
      bindParams(this.#params, this.#url.query ?? "", (query) => (this.#url.query = query || null));
    }
  }
}

exposeInterface(
  URL,
  "URL",
  "href origin protocol username password host hostname port pathname search searchParams hash".split(" "),
);
