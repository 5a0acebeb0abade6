// `DOMException`, and the two functions of the engine that throw it. The engine's own has no message in its stack.

import { bytes } from "#internal/encodings";
import { missingArguments } from "#internal/validate";
import { exposeInterface } from "./web/interface";

/** The names that have a code, from 1 on, each with its constant. A name that is no longer used is left out. */
const LEGACY_CODES = `
  IndexSize:INDEX_SIZE :DOMSTRING_SIZE HierarchyRequest:HIERARCHY_REQUEST WrongDocument:WRONG_DOCUMENT
  InvalidCharacter:INVALID_CHARACTER :NO_DATA_ALLOWED NoModificationAllowed:NO_MODIFICATION_ALLOWED NotFound:NOT_FOUND
  NotSupported:NOT_SUPPORTED InUseAttribute:INUSE_ATTRIBUTE InvalidState:INVALID_STATE Syntax:SYNTAX
  InvalidModification:INVALID_MODIFICATION Namespace:NAMESPACE InvalidAccess:INVALID_ACCESS :VALIDATION
  TypeMismatch:TYPE_MISMATCH Security:SECURITY Network:NETWORK Abort:ABORT URLMismatch:URL_MISMATCH
  QuotaExceeded:QUOTA_EXCEEDED Timeout:TIMEOUT InvalidNodeType:INVALID_NODE_TYPE DataClone:DATA_CLONE`;

const codes = new Map<string, number>();

export class DOMException extends Error {
  readonly #name: string;
  readonly #message: string;

  constructor(message: unknown = "", options: string | { name?: string; cause?: unknown } = "Error") {
    const details = typeof options === "object" && options !== null ? options : { name: `${options}` };
    super(undefined, details);
    this.#name = `${details.name ?? "Error"}`;
    this.#message = `${message}`;
  }

  override get name(): string {
    return this.#name;
  }

  override get message(): string {
    return this.#message;
  }

  get code(): number {
    return codes.get(this.#name) ?? 0;
  }
}

exposeInterface(DOMException, "DOMException");
LEGACY_CODES.trim()
  .split(/\s+/)
  .forEach((entry, index) => {
    const [name, constant] = entry.split(":");
    if (name) {
      codes.set(`${name}Error`, index + 1);
    }
    for (const holder of [DOMException, DOMException.prototype]) {
      Object.defineProperty(holder, `${constant}_ERR`, { value: index + 1, enumerable: true });
    }
  });

function inputOf(args: unknown[]): string {
  if (args.length === 0) {
    throw missingArguments("input");
  }
  return `${args[0]}`;
}

export function btoa(...args: unknown[]): string {
  const text = inputOf(args);
  if (/[\u0100-\uffff]/.test(text)) {
    throw new DOMException("Invalid character", "InvalidCharacterError");
  }
  return bytes.toBase64(bytes.fromLatin1(text));
}

export function atob(...args: unknown[]): string {
  const text = inputOf(args).replace(/[\t\n\f\r ]/g, "");
  const digits = text.length % 4 === 0 ? text.replace(/==?$/, "") : text;
  if (/[^A-Za-z\d+/]/.test(digits)) {
    throw new DOMException("Invalid character", "InvalidCharacterError");
  }
  if (digits.length % 4 === 1) {
    throw new DOMException("The string to be decoded is not correctly encoded.", "InvalidCharacterError");
  }
  return bytes.toLatin1(bytes.fromBase64(digits));
}
