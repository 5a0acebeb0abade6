// `Blob` and `File`.

import { builtin } from "#core";
import { bytes, bytesOf, isAnyArrayBuffer } from "#internal/encodings";
import { TextDecoder } from "#internal/text-coding";
import { missingArguments, nodeError } from "#internal/validate";
import { exposeInterface } from "./web/interface";

interface Options {
  type?: string;
  endings?: string;
  lastModified?: number;
}

export class Blob {
  readonly #content: Uint8Array;
  readonly #type: string;

  constructor(parts: Iterable<unknown> = [], options?: Options) {
    if (typeof parts !== "object" || typeof parts?.[Symbol.iterator] !== "function") {
      throw nodeError("ERR_INVALID_ARG_TYPE", 'The "sources" argument must be a sequence');
    }
    const chunks = Array.from(parts, (part) => {
      if (part instanceof Blob) {
        return part.#content;
      }
      if (ArrayBuffer.isView(part) || isAnyArrayBuffer(part)) {
        return bytesOf(part);
      }
      return bytes.fromUtf8(options?.endings === "native" ? `${part}`.replaceAll("\r\n", "\n") : `${part}`);
    });
    const type = `${options?.type === undefined ? "" : options.type}`;
    this.#content = new Uint8Array(Buffer.concat(chunks));
    this.#type = /^[ -~]*$/.test(type) ? type.toLowerCase() : "";
  }

  get size(): number {
    return this.#content.length;
  }

  get type(): string {
    return this.#type;
  }

  slice(start?: number, end?: number, type?: string): Blob {
    return new Blob([this.#content.subarray(start, end)], { type });
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.#content.slice().buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(this.#content);
  }

  async bytes(): Promise<Uint8Array> {
    return this.#content.slice();
  }

  stream(): ReadableStream {
    const Stream = builtin("stream/web").ReadableStream as typeof ReadableStream;
    return new Stream({
      type: "bytes",
      start: (controller) => {
        if (this.#content.length > 0) {
          controller.enqueue(this.#content.slice());
        }
        controller.close();
      },
    });
  }
}

export class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(...args: [parts: Iterable<unknown>, name: string, options?: Options]) {
    if (args.length < 2) {
      throw missingArguments("fileBits", "fileName");
    }
    const [parts, name, options] = args;
    super(parts, options);
    this.#name = `${name}`.toWellFormed();
    this.#lastModified = options?.lastModified === undefined ? Date.now() : Number(options.lastModified) || 0;
  }

  get name(): string {
    return this.#name;
  }

  get lastModified(): number {
    return this.#lastModified;
  }
}

/** `URL.createObjectURL` is refused, so no URL names a blob. */
export function resolveObjectURL(): undefined {}

exposeInterface(Blob, "Blob", ["size", "type"]);
exposeInterface(File, "File", ["size", "type", "name", "lastModified"]);
