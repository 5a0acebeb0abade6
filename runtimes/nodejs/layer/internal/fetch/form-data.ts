// `FormData`, and its encoding as `multipart/form-data`.

type Value = string | File;
type Entry = [name: string, value: Value];

function entryOf(name: unknown, value: unknown, filename: string | undefined): Entry {
  if (!(value instanceof Blob)) {
    if (filename !== undefined) {
      throw new TypeError("FormData: only a Blob can have a file name.");
    }
    return [`${name}`, `${value}`];
  }
  if (value instanceof File && filename === undefined) {
    return [`${name}`, value];
  }
  const { type, lastModified } = value as File;
  return [`${name}`, new File([value], filename ?? "blob", { type, lastModified })];
}

export class FormData {
  #entries: Entry[] = [];

  append(name: unknown, value: unknown, filename?: string): void {
    this.#entries.push(entryOf(name, value, filename));
  }

  set(name: unknown, value: unknown, filename?: string): void {
    const entry = entryOf(name, value, filename);
    const index = this.#entries.findIndex(([key]) => key === entry[0]);
    this.delete(name);
    this.#entries.splice(index < 0 ? this.#entries.length : index, 0, entry);
  }

  delete(name: unknown): void {
    this.#entries = this.#entries.filter(([key]) => key !== `${name}`);
  }

  getAll(name: unknown): Value[] {
    return this.#entries.filter(([key]) => key === `${name}`).map(([, value]) => value);
  }

  get(name: unknown): Value | null {
    return this.getAll(name)[0] ?? null;
  }

  has(name: unknown): boolean {
    return this.get(name) !== null;
  }

  entries(): IteratorObject<Entry> {
    return this.#entries.values().map(([name, value]): Entry => [name, value]);
  }

  keys(): Iterator<string> {
    return this.entries().map(([name]) => name);
  }

  values(): Iterator<Value> {
    return this.entries().map(([, value]) => value);
  }

  forEach(callback: (value: Value, name: string, form: this) => void, receiver?: unknown): void {
    for (const [name, value] of this) {
      callback.call(receiver, value, name, this);
    }
  }

  [Symbol.iterator](): IteratorObject<Entry> {
    return this.entries();
  }

  get [Symbol.toStringTag](): string {
    return "FormData";
  }
}

const withCrlf = (text: string): string => text.replace(/\r\n?|\n/g, "\r\n");
const quoted = (text: string): string => `"${text.replace(/[\n\r"]/g, encodeURIComponent)}"`;

/** The blob's type has the boundary. */
export function encodeForm(form: FormData): Blob {
  const boundary = `----formdata-${crypto.randomUUID()}`;
  const parts: (string | Blob)[] = [];
  for (const [name, value] of form) {
    parts.push(`--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCrlf(name))}`);
    if (typeof value === "string") {
      parts.push(`\r\n\r\n${withCrlf(value)}\r\n`);
    } else {
      const filename = value.name ? `; filename=${quoted(value.name)}` : "";
      parts.push(`${filename}\r\nContent-Type: ${value.type || "application/octet-stream"}\r\n\r\n`, value, "\r\n");
    }
  }
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}
