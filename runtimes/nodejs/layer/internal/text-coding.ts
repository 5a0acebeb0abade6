// `TextEncoder` and `TextDecoder`. Pulumi's SDK calls them for each string of each request.

import { unsupported } from "#core";
import { bytes, bytesOf, fitting, incompleteUtf8, isAnyArrayBuffer, joinBytes, UTF8 } from "#internal/encodings";
import { invalidType, nodeError, validateString } from "#internal/validate";
import { exposeInterface } from "./web/interface";

const { fromUtf8, toUtf8, isUtf8 } = bytes;
const NOTHING: Uint8Array = new Uint8Array(0);

export class TextEncoder {
  get encoding(): string {
    return "utf-8";
  }

  encode(input: unknown = ""): Uint8Array {
    return fromUtf8(`${input}`);
  }

  encodeInto(source: string, destination: Uint8Array): { read: number; written: number } {
    validateString(source, "src");
    if (!(destination instanceof Uint8Array)) {
      throw invalidType("dest", "an instance of Uint8Array", destination);
    }
    const whole = fromUtf8(source);
    const part = fitting(whole, destination.length, UTF8);
    destination.set(part);
    return { read: part === whole ? source.length : toUtf8(part).length, written: part.length };
  }
}

const LABELS: Record<string, RegExp> = {
  "utf-8": /^(utf-?8|unicode-1-1-utf-8|(x-)?unicode20utf8|unicode11utf8)$/,
  "utf-16le": /^(utf-16(le)?|(cs)?unicode|unicodefeff|ucs-2|iso-10646-ucs-2)$/,
  "utf-16be": /^(utf-16be|unicodefffe)$/,
  "windows-1252": /^(l(atin)?1|(us-)?ascii|iso(-?8859-?1|_8859-1)|(windows-|(x-)?cp)1252)$/,
};

/** The characters that Windows-1252 has in place of U+0080 to U+009F. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

function encodingOf(label: string): string {
  const name = Object.keys(LABELS).find((name) => LABELS[name]?.test(label.trim().toLowerCase()));
  if (name === undefined) {
    throw unsupported(`The encoding "${label}" of \`TextDecoder\``, "use UTF-8, UTF-16 or Windows-1252");
  }
  return name;
}

/** The bytes that a stream keeps for its next chunk. An invalid start of a sequence is not kept. */
function heldUtf8(input: Uint8Array): number {
  const count = incompleteUtf8(input);
  const tail = input.subarray(input.length - count);
  const first = tail[0] ?? 0;
  return first >= 0xc2 && first <= 0xf4 && toUtf8(tail).length === 1 ? count : 0;
}

export class TextDecoder {
  readonly #encoding: string;
  readonly #isFatal: boolean;
  readonly #keepsMark: boolean;
  #held = NOTHING;
  #hasStarted = false;

  constructor(label: unknown = "utf-8", options?: { fatal?: boolean; ignoreBOM?: boolean } | null) {
    this.#encoding = label === "utf-8" ? label : encodingOf(`${label}`);
    this.#isFatal = Boolean(options?.fatal);
    this.#keepsMark = Boolean(options?.ignoreBOM);
  }

  decode(input: ArrayBufferView | ArrayBufferLike = NOTHING, options?: { stream?: boolean } | null): string {
    if (!ArrayBuffer.isView(input) && !isAnyArrayBuffer(input)) {
      throw nodeError(
        "ERR_INVALID_ARG_TYPE",
        'The "list" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.',
      );
    }
    const isStream = Boolean(options?.stream);
    const hadStarted = this.#hasStarted;
    const all = joinBytes(this.#held, bytesOf(input));
    this.#held = NOTHING;
    this.#hasStarted = false;
    const text = this.#encoding === "utf-8" ? this.#utf8(all, isStream) : this.#other(all, isStream);
    this.#hasStarted = isStream && (hadStarted || text !== "");
    return text[0] === "\ufeff" && !hadStarted && !this.#keepsMark ? text.slice(1) : text;
  }

  get encoding(): string {
    return this.#encoding;
  }

  get fatal(): boolean {
    return this.#isFatal;
  }

  get ignoreBOM(): boolean {
    return this.#keepsMark;
  }

  #utf8(all: Uint8Array, isStream: boolean): string {
    const whole = isStream ? this.#hold(all, heldUtf8(all)) : all;
    if (this.#isFatal && !isUtf8(whole)) {
      throw this.#invalidData();
    }
    return toUtf8(whole);
  }

  #other(all: Uint8Array, isStream: boolean): string {
    if (this.#encoding === "windows-1252") {
      return bytes
        .toLatin1(all)
        .replace(/[\x80-\x9f]/g, (control) => WINDOWS_1252.charAt(control.charCodeAt(0) - 0x80));
    }
    const even = all.subarray(0, all.length & ~1);
    let text = bytes.toUtf16(this.#encoding === "utf-16le" ? even : even.map((_, index) => even[index ^ 1] as number));
    const endsInPair = /[\ud800-\udbff]/.test(text.slice(-1));
    const unfinished = (all.length & 1) + (endsInPair ? 2 : 0);
    text = endsInPair ? text.slice(0, -1) : text;
    if (isStream) {
      this.#hold(all, unfinished);
    } else if (unfinished > 0) {
      text += "\ud800";
    }
    if (this.#isFatal && !text.isWellFormed()) {
      throw this.#invalidData();
    }
    return text.toWellFormed();
  }

  /** Keeps the last bytes for the next call, and returns the others. */
  #hold(all: Uint8Array, count: number): Uint8Array {
    this.#held = new Uint8Array(all.subarray(all.length - count));
    return all.subarray(0, all.length - count);
  }

  #invalidData(): Error {
    this.#held = NOTHING;
    return nodeError(
      "ERR_ENCODING_INVALID_ENCODED_DATA",
      `The encoded data was not valid for encoding ${this.#encoding}`,
    );
  }
}

exposeInterface(TextEncoder, "TextEncoder", ["encoding"]);
exposeInterface(TextDecoder, "TextDecoder", ["encoding", "fatal", "ignoreBOM"]);
