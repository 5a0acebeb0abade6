// The parts of packages that the layer imports by their paths, which have no types of their own.

declare module "whatwg-url/lib/url-state-machine.js" {
  /** A URL record, as the URL Standard defines it. */
  export interface UrlRecord {
    scheme: string;
    username: string;
    password: string;
    host: string | number | number[] | null;
    port: number | null;
    path: string | string[];
    query: string | null;
    fragment: string | null;
  }

  export function basicURLParse(
    input: string,
    options?: { baseURL?: UrlRecord; url?: UrlRecord; stateOverride?: string },
  ): UrlRecord | null;
  export function serializeHost(host: UrlRecord["host"]): string;
  export function serializeURLOrigin(url: UrlRecord): string;
  export function setTheUsername(url: UrlRecord, username: string): void;
  export function setThePassword(url: UrlRecord, password: string): void;
}

declare module "tr46" {
  export function toUnicode(domain: string): { domain: string };
}

declare module "punycode/" {
  export { default } from "node:punycode";
}

declare module "readable-stream/lib/stream.js" {
  export { default } from "node:stream";
}
