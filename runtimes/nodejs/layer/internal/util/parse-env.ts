import { validateString } from "#internal/validate";

const trim = (text: string): string => text.replace(/^[ \t\n]+|[ \t\n]+$/g, "");

/** Splits text after its first line. */
function firstLine(text: string): [line: string, rest: string] {
  const end = text.indexOf("\n");
  return end < 0 ? [text, ""] : [text.slice(0, end), text.slice(end + 1)];
}

/** Takes the text after a `=`. A quoted value can have several lines, and what follows it on its last is dropped. */
function readValue(text: string): [value: string, rest: string] {
  const quote = /^["'`]/.exec(text)?.[0];
  const end = quote ? text.indexOf(quote, 1) : -1;
  if (end > 0) {
    const value = text.slice(1, end);
    return [quote === '"' ? value.replaceAll("\\n", "\n") : value, firstLine(text.slice(end))[1]];
  }
  const [line, rest] = firstLine(text);
  return [quote ? line : trim(line.replace(/#.*/s, "")), trim(rest)];
}

/** Reads a `.env` file. As in Node.js, the names come in the order of their bytes. */
export function parseEnv(content: string): Record<string, string> {
  validateString(content, "content");
  const variables = new Map<string, string>();
  let text = trim(content.replaceAll("\r", ""));
  while (text !== "") {
    const [line, nextLines] = firstLine(text);
    const equals = line.indexOf("=");
    if (line === "" || line[0] === "#") {
      text = nextLines;
      continue;
    }
    if (equals < 0) {
      text = trim(nextLines);
      continue;
    }
    const name = trim(line.slice(0, equals));
    if (equals === line.length - 1) {
      variables.set(name, "");
      text = nextLines;
      continue;
    }
    // After a space, Node.js looks for the value on the next lines too.
    text = trim(text.slice(equals + 1));
    if (name !== "") {
      const [value, rest] = readValue(text);
      variables.set(trim(name.replace(/^export /, "")), value);
      text = rest;
    }
  }
  return Object.fromEntries(
    [...variables].sort(([left], [right]) => Buffer.compare(Buffer.from(left), Buffer.from(right))),
  );
}
