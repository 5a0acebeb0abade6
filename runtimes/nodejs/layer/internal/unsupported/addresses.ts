// The functions of `net` that need no network.

const IPV6_GROUPS = 8;

export function isIPv4(text: unknown): boolean {
  const parts = String(text).split(".");
  return parts.length === 4 && parts.every((part) => /^(0|[1-9]\d{0,2})$/.test(part) && Number(part) <= 255);
}

export function isIPv6(text: unknown): boolean {
  const address = String(text)
    .replace(/%[\da-z.:-]+$/i, "")
    .replace(/(?<=:)[\d.]+$/, (tail) => (isIPv4(tail) ? "0:0" : tail));
  const halves = address.split("::");
  const groups = halves.flatMap((half) => (half === "" ? [] : half.split(":")));
  const hasRightCount =
    halves.length === 1 ? groups.length === IPV6_GROUPS : halves.length === 2 && groups.length < IPV6_GROUPS;
  return hasRightCount && groups.every((group) => /^[\da-f]{1,4}$/i.test(group));
}

export function isIP(text: unknown): number {
  if (isIPv4(text)) {
    return 4;
  }
  return isIPv6(text) ? 6 : 0;
}
