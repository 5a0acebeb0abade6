// The natives in `engine/src/natives/zlib.rs`. Statuses and arguments are zlib's own.

import { nativeGroup } from "#core";

export interface ZlibStream {
  run(
    flush: number,
    input: Uint8Array,
    output: Uint8Array,
  ): [status: number, read: number, written: number, message: string | undefined];
  setDictionary(dictionary: Uint8Array): number;
  reset(): number;
  close(): void;
}

interface Natives {
  deflater(level: number, windowBits: number, memoryLevel: number, strategy: number): ZlibStream;
  inflater(windowBits: number): ZlibStream;
  crc32(data: string | Uint8Array, start: number): number;
}

export const natives = nativeGroup<Natives>("zlib");
