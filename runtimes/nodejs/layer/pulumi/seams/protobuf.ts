// `google-protobuf`: strings are encoded natively. Its own code keeps an array element for each byte.

import { nativeGroup } from "../../core/natives";
import { wrapIfPresent, type Exports } from "./wrap";

/** A shorter string is left to the package, since each native one becomes a block of its own in the writer. */
const MIN_NATIVE_LENGTH = 24;

export function encodeStringsNatively(exports: Exports): void {
  const writer = (exports.BinaryWriter as { prototype: Exports } | undefined)?.prototype ?? {};
  const reader = (exports.BinaryReader as { prototype: Exports } | undefined)?.prototype ?? {};
  const { fromUtf8, toUtf8 } = nativeGroup<{
    fromUtf8(text: string): Uint8Array;
    toUtf8(bytes: Uint8Array): string;
  }>("bytes");

  wrapIfPresent(
    writer,
    "writeString",
    (original) =>
      function (this: { writeBytes(field: number, bytes: Uint8Array): void }, field: number, text: unknown) {
        if (typeof text === "string" && text.length >= MIN_NATIVE_LENGTH && text.isWellFormed()) {
          return this.writeBytes(field, fromUtf8(text));
        }
        return original.call(this, field, text);
      },
  );
  wrapIfPresent(
    reader,
    "readString",
    () =>
      function (this: { readBytes(): Uint8Array }) {
        return toUtf8(this.readBytes());
      },
  );
}
