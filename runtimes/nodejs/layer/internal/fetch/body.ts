// The body that a `Request` and a `Response` have. It becomes a `ReadableStream` only if the program asks for one.

import { unsupported } from "#core";
import { asBuffer } from "#internal/argument-checks";
import { bytesOf } from "#internal/encodings";

import { encodeForm, FormData } from "./form-data";
import type { Headers } from "./headers";

/** A function gives the bytes when they are first needed, and may throw. */
export type Source = (() => Uint8Array | Promise<Uint8Array>) | ReadableStream<Uint8Array>;

function fromBlob(blob: Blob): [Source, string | undefined] {
  return [async () => new Uint8Array(await blob.arrayBuffer()), blob.type || undefined];
}

function fromText(text: string, type: string): [Source, string] {
  return [() => Buffer.from(text), `${type};charset=UTF-8`];
}

async function* bytesIn(chunks: AsyncIterable<string | Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) {
    yield Buffer.from(chunk);
  }
}

/** The source of what a program gives as a body, and the content type that it implies. */
export function extract(given: unknown): [Source, string | undefined] {
  if (ArrayBuffer.isView(given) || given instanceof ArrayBuffer) {
    const copy = Uint8Array.from(bytesOf(given));
    return [() => copy, undefined];
  }
  if (typeof given !== "object" || given === null) {
    return fromText(`${given}`, "text/plain");
  }
  if (Symbol.asyncIterator in given) {
    const stream =
      given instanceof ReadableStream ? given : ReadableStream.from(bytesIn(given as AsyncIterable<string>));
    return [stream, undefined];
  }
  if (given instanceof FormData || given instanceof Blob) {
    return fromBlob(given instanceof FormData ? encodeForm(given) : given);
  }
  return fromText(`${given}`, given instanceof URLSearchParams ? "application/x-www-form-urlencoded" : "text/plain");
}

/** The layer's access to a body's private source. `takeSource` uses the body up, and `copySource` does not. */
export let takeSource: (body: Body) => Source | null;
export let copySource: (body: Body) => Source | null;

export async function readSource(source: Source | null): Promise<Uint8Array> {
  if (typeof source === "function") {
    return source();
  }
  return Buffer.concat(source ? await Array.fromAsync(source) : []);
}

export abstract class Body {
  #source: Source | null;
  #isUsed = false;

  abstract get headers(): Headers;

  static {
    takeSource = (body) => {
      const source = body.#usable();
      body.#isUsed = source !== null;
      return source;
    };
    copySource = (body) => {
      const source = body.#usable();
      if (source === null || typeof source === "function") {
        return source;
      }
      const [kept, copy] = source.tee();
      body.#source = kept;
      return copy;
    };
  }

  constructor(source: Source | null) {
    this.#source = source;
  }

  #usable(): Source | null {
    if (this.#isUsed || (typeof this.#source === "object" && this.#source?.locked)) {
      throw new TypeError("Body is unusable: Body has already been read");
    }
    return this.#source;
  }

  get body(): ReadableStream<Uint8Array> | null {
    const source = this.#source;
    if (typeof source !== "function") {
      return source;
    }
    const wasUsed = this.#isUsed;
    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      this.#isUsed = true;
      const bytes = wasUsed ? [] : await source();
      if (bytes.length > 0) {
        controller.enqueue(new Uint8Array(bytes));
      }
      controller.close();
    };
    const cancel = (): void => {
      this.#isUsed = true;
    };
    this.#source = new ReadableStream({ pull, cancel }, { highWaterMark: 0 });
    return this.#source;
  }

  get bodyUsed(): boolean {
    return this.#isUsed;
  }

  async #read(): Promise<Uint8Array> {
    return readSource(takeSource(this));
  }

  async bytes(): Promise<Uint8Array> {
    return new Uint8Array(await this.#read());
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return new Uint8Array(await this.#read()).buffer;
  }

  async #text(): Promise<string> {
    return asBuffer(await this.#read())
      .toString()
      .replace(/^\ufeff/, "");
  }

  text(): Promise<string> {
    return this.#text();
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.#text());
  }

  async blob(): Promise<Blob> {
    const type = this.headers.get("content-type")?.replace(/;\s+/g, ";") ?? "";
    return new Blob([await this.#read()], { type });
  }

  async formData(): Promise<FormData> {
    const type = this.headers.get("content-type")?.toLowerCase() ?? "";
    if (type.startsWith("multipart/form-data")) {
      throw unsupported("reading a multipart body with `formData`");
    }
    if (!type.startsWith("application/x-www-form-urlencoded")) {
      throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
    }
    const form = new FormData();
    new URLSearchParams(await this.#text()).forEach((value, name) => form.append(name, value));
    return form;
  }
}
