// The program's time zone. As in Node.js it is `TZ`, which the program may change, or else the machine's.

import type { Zone } from "#internal/time-zones";
import { internal } from "./builtins";
import { environment } from "./environment";
import { host } from "./host";

const UTC_NAME = /^((etc\/)?(utc|gmt)0?)?$/i;

const UTC: Zone = { toLocal: (time) => time, fromLocal: (time) => time };

let machineZone: string | undefined;

export function zoneName(given?: unknown): string {
  machineZone ??= host.setting("time-zone") ?? "UTC";
  const name = `${given ?? environment.TZ?.replace(/^:/, "").replace("/etc/localtime", machineZone) ?? machineZone}`;
  return UTC_NAME.test(name) ? "UTC" : name;
}

/** The zone with the given name, or the program's. */
export function timeZone(given?: unknown): Zone {
  const name = zoneName(given);
  return name === "UTC" ? UTC : internal<typeof import("#internal/time-zones")>("time-zones").zoneNamed(name);
}
