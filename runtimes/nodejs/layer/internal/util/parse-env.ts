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
  return [quote ? line : trim(line.replace(/#.*/s, "")), rest];
}

/** Reads a `.env` file. As in Node.js, the names come in the order of their bytes. */
export function parseEnv(content: string): Record<string, string> {
  validateString(content, "content");
  const variables = new Map<string, string>();
  let text = trim(content.replaceAll("\r", ""));
  while (text !== "") {
    const [line, nextLines] = firstLine(text);
    const equals = line.indexOf("=");
    const name = trim(line.slice(0, Math.max(equals, 0)).replace(/^export (?=.*\S)/, ""));
    if (line[0] === "#" || name === "") {
      text = trim(nextLines);
      continue;
    }
    const [value, rest] = readValue(text.slice(equals + 1).replace(/^[ \t]+/, ""));
    variables.set(name, value);
    text = trim(rest);
  }
  return Object.fromEntries(
    [...variables].sort(([left], [right]) => Buffer.compare(Buffer.from(left), Buffer.from(right))),
  );
}
