import * as streams from "web-streams-polyfill";

import { refusal } from "#internal/placeholders";
import { TextDecoder, TextEncoder } from "#internal/text-coding";
import { exposeInterface } from "../internal/web/interface";

/** Makes a stream that converts each chunk. `convert` gets `undefined` at the end. An empty result is dropped. */
function converting<Chunk>(
  convert: (chunk: Chunk | undefined, isLast: boolean) => { length: number },
): streams.TransformStream {
  function pass(result: { length: number }, controller: streams.TransformStreamDefaultController<unknown>): void {
    if (result.length > 0) {
      controller.enqueue(result);
    }
  }
  return new streams.TransformStream({
    transform: (chunk, controller) => pass(convert(chunk, false), controller),
    flush: (controller) => pass(convert(undefined, true), controller),
  });
}

class TextEncoderStream {
  /** The first half of a surrogate pair that the last chunk ended in. */
  #held = "";

  readonly #stream = converting((chunk, isLast) => {
    const text = isLast ? this.#held : `${this.#held}${chunk}`;
    this.#held = !isLast && /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
    return new TextEncoder().encode(text.slice(0, text.length - this.#held.length));
  });

  get encoding(): string {
    return "utf-8";
  }

  get readable(): unknown {
    return this.#stream.readable;
  }

  get writable(): unknown {
    return this.#stream.writable;
  }
}

class TextDecoderStream {
  readonly #decoder: TextDecoder;
  readonly #stream = converting<Uint8Array>((chunk, isLast) => this.#decoder.decode(chunk, { stream: !isLast }));

  constructor(...args: ConstructorParameters<typeof TextDecoder>) {
    this.#decoder = new TextDecoder(...args);
  }

  get encoding(): string {
    return this.#decoder.encoding;
  }

  get fatal(): boolean {
    return this.#decoder.fatal;
  }

  get ignoreBOM(): boolean {
    return this.#decoder.ignoreBOM;
  }

  get readable(): unknown {
    return this.#stream.readable;
  }

  get writable(): unknown {
    return this.#stream.writable;
  }
}

exposeInterface(TextEncoderStream, "TextEncoderStream");
exposeInterface(TextDecoderStream, "TextDecoderStream");

const CompressionStream = refusal("CompressionStream", "use `node:zlib`");
const DecompressionStream = refusal("DecompressionStream", "use `node:zlib`");

const web = { ...streams, TextEncoderStream, TextDecoderStream, CompressionStream, DecompressionStream };

// The package is minified, and the bundler renames what has the name of a global.
Object.entries(web).forEach(([name, Class]) => Object.defineProperty(Class, "name", { value: name }));

export default web;
