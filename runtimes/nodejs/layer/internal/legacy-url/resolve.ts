// `url.resolve`.

import { unsupported } from "#core";
import { isSlashed, type Url } from "./parse";

/** The empty segment before a path's first slash counts as any other, so `..` can remove it. */
function removeDots(path: string, hasHost: boolean): string {
  const isAbsolute = hasHost || path.startsWith("/");
  const segments = path.split("/");
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === ".." && kept.length > 0 && kept.at(-1) !== "..") {
      kept.pop();
    } else if (segment === ".." ? !isAbsolute : segment !== ".") {
      kept.push(segment);
    }
  }
  if (isAbsolute && kept[0] !== "") {
    kept.unshift("");
  }
  const isFolder = path.endsWith("/") || ((hasHost || segments.length > 1) && /(^|\/)\.\.?$/.test(path));
  if (isFolder && !kept.join("/").endsWith("/")) {
    kept.push("");
  }
  return kept.join("/");
}

/** For other protocols, Node.js treats the host as a segment. That makes no difference to a path that stays below it. */
function staysBelowHost(base: Url, { host, pathname }: Url): boolean {
  const parents = pathname?.split("/").filter((segment) => segment === "..").length ?? 0;
  const depth = (base.pathname?.split("/").length ?? 0) - 2;
  return (
    Boolean(base.slashes && base.host && !base.port) && host === null && !pathname?.startsWith("/") && parents <= depth
  );
}

/** Changes `result`, which starts as a copy of the base, to the URL that `relative` leads to. */
export function resolveInto(result: Url, relative: Url): void {
  result.hash = relative.hash;
  if (relative.href === "") {
    return;
  }
  if (relative.slashes && !relative.protocol) {
    Object.assign(result, relative, { protocol: result.protocol });
    result.pathname ||= isSlashed(result.protocol) && result.hostname ? "/" : null;
    return;
  }
  const changesProtocol = relative.protocol !== null && relative.protocol !== result.protocol;
  if (changesProtocol && (!isSlashed(relative.protocol) || relative.host || relative.protocol === "file:")) {
    Object.assign(result, relative, {
      slashes: relative.slashes || (isSlashed(relative.protocol) && result.slashes) || null,
    });
    return;
  }
  if (changesProtocol || (result.protocol && !isSlashed(result.protocol) && !staysBelowHost(result, relative))) {
    throw unsupported(`\`url.resolve\` from "${result.href}" to "${relative.href}"`, "use `new URL(to, from)`");
  }

  if (relative.host !== null) {
    const auth = relative.auth ?? (relative.host === result.host ? result.auth : null);
    Object.assign(result, { auth, host: relative.host, hostname: relative.hostname, port: relative.port });
  }
  if (relative.pathname || relative.search !== null) {
    result.search = relative.search;
    result.query = relative.query;
  }
  if (!relative.pathname && relative.search !== null) {
    return;
  }
  let path = relative.pathname ?? result.pathname ?? "";
  if (relative.pathname && !path.startsWith("/")) {
    path = (result.pathname ?? "").replace(/[^/]*$/, "") + path;
  }
  result.pathname = (path && removeDots(path, Boolean(result.host))) || null;
}
