// Converts between universal time and a zone's wall clock. Both are milliseconds since 1970.

import { memoize, nativeGroup, unsupported } from "#core";

export interface Zone {
  toLocal(time: number): number;
  /** A time that a change of the clocks skips or repeats is read with the offset from before the change. */
  fromLocal(local: number): number;
}

const DAY = 86_400_000;

const natives = nativeGroup<{ find(name: string): ((seconds: number) => number) | undefined }>("timeZones");

export const zoneNamed = memoize((name: string): Zone => {
  const offsetAtSecond = natives.find(name);
  if (!offsetAtSecond) {
    throw unsupported(`The time zone "${name}"`, "use a name from the IANA database, such as `Europe/Berlin`");
  }
  const offsetAt = (time: number): number => offsetAtSecond(Math.floor(time / 1000)) * 1000;
  return {
    toLocal: (time) => time + offsetAt(time),
    fromLocal(local) {
      const before = offsetAt(local - DAY);
      const after = offsetAt(local + DAY);
      return local - ([before, after].find((offset) => offsetAt(local - offset) === offset) ?? before);
    },
  };
});
