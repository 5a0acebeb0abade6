import { nodeError } from "#internal/validate";

type Convert = (text: string) => string;

function unescapeBuffer(text: string, decodesSpaces?: boolean): Buffer {
  const spaced = decodesSpaces ? text.replaceAll("+", " ") : text;
  return Buffer.from(
    spaced.replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16))),
    "latin1",
  );
}

function unescape(text: string, decodesSpaces?: boolean): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return querystring.unescapeBuffer(text, decodesSpaces).toString();
  }
}

function escape(value: unknown): string {
  const text = `${value}`;
  if (!text.isWellFormed()) {
    throw nodeError("ERR_INVALID_URI", "URI malformed", URIError);
  }
  return encodeURIComponent(text);
}

function textOf(value: unknown): string {
  return ["string", "bigint", "boolean"].includes(typeof value) || Number.isFinite(value) ? `${value}` : "";
}

function stringify(
  object: unknown,
  separator?: string,
  equals?: string,
  options?: { encodeURIComponent?: Convert },
): string {
  if (typeof object !== "object" || object === null) {
    return "";
  }
  const encode = options?.encodeURIComponent ?? querystring.escape;
  const fields = Object.entries(object).flatMap(([name, value]) =>
    Array.from(
      Array.isArray(value) ? value : [value],
      (item) => `${encode(name)}${equals || "="}${encode(textOf(item))}`,
    ),
  );
  return fields.join(separator || "&");
}

function parse(
  text: unknown,
  separator?: string,
  equals?: string,
  options?: { maxKeys?: number; decodeURIComponent?: Convert },
): object {
  const result: Record<string, string | string[]> = Object.create(null);
  if (typeof text !== "string") {
    return result;
  }
  const convert = options?.decodeURIComponent ?? querystring.unescape;
  function decode(part: string): string {
    if (convert === unescape) {
      const spaced = part.replaceAll("+", " ");
      return /%[\da-f]{2}/i.test(part) ? unescape(spaced) : spaced;
    }
    try {
      return part && convert(part.replaceAll("+", "%20"));
    } catch {
      return unescape(part.replaceAll("+", "%20"), true);
    }
  }

  const limit = typeof options?.maxKeys === "number" ? options.maxKeys : 1000;
  const sign = String(equals || "=");
  const fields = text.split(String(separator || "&"), limit > 0 && limit < 2 ** 32 ? limit : undefined);
  for (const field of fields.filter(Boolean)) {
    const [encodedName = "", ...rest] = field.split(sign);
    const name = decode(encodedName);
    const value = decode(rest.join(sign));
    const earlier = result[name];
    result[name] = earlier === undefined ? value : [earlier, value].flat();
  }
  return result;
}

const querystring = { unescapeBuffer, unescape, escape, stringify, encode: stringify, parse, decode: parse };

export default querystring;
