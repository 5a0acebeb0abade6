// The rarely used functions of `util`.

import { builtin, unsupported } from "#core";
import { invalidValue, outOfRange, validateNumber, validateSignal, validateString } from "#internal/validate";
import { describeErrno } from "#internal/system-errors";

export { parseArgs } from "./util/parse-args";
export { parseEnv } from "./util/parse-env";

export async function aborted(signal: AbortSignal): Promise<unknown> {
  validateSignal(signal ?? null, "signal");
  return signal.aborted
    ? undefined
    : new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
}

function oneOf(names: string[]): string {
  const quoted = names.map((name) => `'${name}'`);
  return `must be one of: ${quoted.join(", ")}`;
}

export function convertProcessSignalToExitCode(signal: string): number {
  const { signals } = builtin("os").constants as { signals: Record<string, number> };
  if (!Object.hasOwn(signals, signal)) {
    throw invalidValue("signalCode", signal, oneOf(Object.keys(signals)));
  }
  return 128 + (signals[signal] as number);
}

function systemError(errno: number): [name: string, message: string] {
  validateNumber(errno, "err");
  if (errno >= 0 || !Number.isSafeInteger(errno)) {
    throw outOfRange("err", "a negative integer", errno);
  }
  const known = describeErrno(errno);
  if (!known) {
    throw unsupported(`The name or text of the system error ${errno}`);
  }
  return known;
}

export const getSystemErrorName = (errno: number): string => systemError(errno)[0];
export const getSystemErrorMessage = (errno: number): string => systemError(errno)[1];

/** An operating system command, or a control sequence. */
const ESCAPE_SEQUENCE =
  // eslint-disable-next-line no-control-regex
  /\x1b\][^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)|[\x1b\x9b][[\]()#;?]*(?:\d{1,4}(?:;\d{0,4})*)?[\dA-PR-TZcf-nq-uy=><~]/g;

export function stripVTControlCharacters(text: string): string {
  validateString(text, "str");
  return text.replace(ESCAPE_SEQUENCE, "");
}

interface StyleOptions {
  validateStream?: boolean;
  stream?: { isTTY?: boolean };
}

/** A program's output is no terminal, so there are styles only if the caller does not ask for that to be checked. */
export function styleText(format: string | string[], text: string, options?: StyleOptions): string {
  validateString(text, "text");
  const { colors } = builtin("util").inspect;
  const codes = [format]
    .flat()
    .filter((name) => name !== "none")
    .map((name) => {
      if (!colors[name]) {
        throw invalidValue("format", name, oneOf(Object.getOwnPropertyNames(colors)));
      }
      return colors[name];
    });
  if ((options?.validateStream ?? true) && !options?.stream?.isTTY) {
    return text;
  }
  let styled = text;
  for (const [on, off] of codes) {
    // A style that ends inside the text goes back to this one. Bold and dim end together, so that code stays.
    const end = `\x1b[${off}m`;
    styled = styled.replaceAll(end, (_, place: number) =>
      place + end.length < styled.length ? `${off === 22 ? end : ""}\x1b[${on}m` : end,
    );
  }
  return codes.reduceRight((inner, [on, off]) => `\x1b[${on}m${inner}\x1b[${off}m`, styled);
}
