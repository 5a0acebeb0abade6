// What `Intl.Segmenter` gives. Graphemes are the same in every locale.

import { nativeGroup, unsupported } from "#core";
import type { Options } from "./locales";

const natives = nativeGroup<{ lengths(text: string): number[] }>("graphemes");

export function segmentsOf(input: string, options: Options | undefined): object {
  if ((options?.granularity ?? "grapheme") !== "grapheme") {
    throw unsupported("Splitting text into words or sentences with `Intl.Segmenter`", "use a regular expression");
  }
  let end = 0;
  const segments = natives.lengths(input).map((length) => {
    const index = end;
    end += length;
    return { segment: input.slice(index, end), index, input };
  });
  return {
    [Symbol.iterator]: () => segments.values(),
    containing(given: unknown): object | undefined {
      const wanted = Math.trunc(Number(given)) || 0;
      return segments.find(({ segment, index }) => index <= wanted && wanted < index + segment.length);
    },
  };
}
