import { bytesOf, encodingNamed, incompleteUtf8, joinBytes, UTF8, type Encoding } from "#internal/encodings";
import { invalidType, nodeError } from "#internal/validate";

const STATE = Symbol("kNativeDecoder");
const NOTHING: Uint8Array = new Uint8Array(0);

interface Decoder {
  encoding: string;
  [STATE]: { encoding: Encoding; held: Uint8Array };
  write(chunk: unknown): string;
}

/** How many bytes at the end must wait for the next chunk. */
function unfinished(input: Uint8Array, encoding: Encoding): number {
  switch (encoding.name) {
    case "utf8":
      return incompleteUtf8(input);
    case "utf16le": {
      const odd = input.length % 2;
      const endsInHighSurrogate = ((input[input.length - 1 - odd] ?? 0) & 0xfc) === 0xd8;
      return odd + (endsInHighSurrogate ? 2 : 0);
    }
    case "base64":
    case "base64url":
      return input.length % 3;
    default:
      return 0;
  }
}

/** A function and not a class, since `iconv-lite` calls it on its own objects. */
function StringDecoder(this: Decoder, name?: string): void {
  const encoding = name ? encodingNamed(name) : UTF8;
  if (!encoding) {
    throw nodeError("ERR_UNKNOWN_ENCODING", `Unknown encoding: ${name}`);
  }
  this.encoding = encoding.name;
  this[STATE] = { encoding, held: NOTHING };
}

StringDecoder.prototype.write = function write(this: Decoder, chunk: unknown): string {
  if (typeof chunk === "string") {
    return chunk;
  }
  if (!ArrayBuffer.isView(chunk)) {
    throw invalidType("buf", "of type string or an instance of Buffer, TypedArray, or DataView", chunk);
  }
  const state = this[STATE];
  const all = joinBytes(state.held, bytesOf(chunk));
  const end = all.length - unfinished(all, state.encoding);
  state.held = new Uint8Array(all.subarray(end));
  return state.encoding.decode(all.subarray(0, end));
};

StringDecoder.prototype.end = function end(this: Decoder, chunk?: unknown): string {
  const state = this[STATE];
  const text = (chunk === undefined ? "" : this.write(chunk)) + state.encoding.decode(state.held);
  state.held = NOTHING;
  return text;
};

export default { StringDecoder };
