// `url.resolve`.

import { unsupported } from "#core";
import { isSlashed, type Url } from "./parse";

function removeDots(path: string, keepsParents: boolean): string {
  const isAbsolute = path.startsWith("/");
  const segments = path.split("/").slice(Number(isAbsolute));
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === ".." && kept.length > 0 && kept.at(-1) !== "..") {
      kept.pop();
    } else if (segment === ".." ? keepsParents : segment !== ".") {
      kept.push(segment);
    }
  }
  const joined = (isAbsolute ? "/" : "") + kept.join("/");
  const isFolder = [".", "..", ""].includes(segments.at(-1) as string);
  return isFolder && !joined.endsWith("/") && joined !== "" ? `${joined}/` : joined;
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
  if (changesProtocol || (result.protocol && !isSlashed(result.protocol))) {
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
  path = result.host && path ? path.replace(/^[^/]/, "/$&") : path;
  result.pathname = removeDots(path, !path.startsWith("/")) || null;
}
