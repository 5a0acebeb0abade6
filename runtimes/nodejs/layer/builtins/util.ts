// Every program loads this module, so all but a few of its functions are loaded when they are first called.

import { builtin, internal } from "#core";
import { defineLazy, forwarders } from "#internal/lazy";
import { refusals } from "#internal/placeholders";
import { TextDecoder, TextEncoder } from "#internal/text-coding";
import { INSPECT } from "../internal/web/interface";
import { callbackify, debuglog, deprecate, inherits, promisify } from "./util/functions";

const inspection = (): typeof import("#internal/inspect") => internal("inspect");
const comparison = (): typeof import("#internal/deep-equal") => internal("deep-equal");
const rest = (): typeof import("#internal/util") => internal("util");

function inspect(value: unknown, ...options: unknown[]): string {
  return inspection().inspect(value, ...options);
}

inspect.custom = INSPECT;
defineLazy(inspect, "colors", () => inspection().colors);
defineLazy(inspect, "styles", () => inspection().styles);
Object.defineProperty(inspect, "defaultOptions", {
  get: () => inspection().defaultOptions,
  set: (options) => Object.assign(inspection().defaultOptions, options),
});

function formatWithOptions(options: object, ...args: unknown[]): string {
  return inspection().formatWithOptions(options, args);
}

function format(...args: unknown[]): string {
  const isPlainText =
    args.every((argument) => typeof argument === "string") && (args.length < 2 || !args[0]?.includes("%"));
  return isPlainText ? args.join(" ") : inspection().formatWithOptions({}, args);
}

const util: Record<string, unknown> = {
  _extend: (target: object, source: unknown) => (typeof source === "object" ? Object.assign(target, source) : target),
  callbackify,
  debug: debuglog,
  debuglog,
  deprecate,
  format,
  formatWithOptions,
  inherits,
  inspect,
  isArray: (value: unknown) => Array.isArray(value),
  promisify,
  toUSVString: (value: unknown) => `${value}`.toWellFormed(),
  TextDecoder,
  TextEncoder,
  ...forwarders(comparison, ["isDeepStrictEqual"]),
  ...forwarders(rest, [
    "aborted",
    "convertProcessSignalToExitCode",
    "getSystemErrorMessage",
    "getSystemErrorName",
    "parseArgs",
    "parseEnv",
    "stripVTControlCharacters",
    "styleText",
  ]),
};

defineLazy(util, "types", () => builtin("util/types"));

const MISSING = `
  _errnoException _exceptionWithHostPort diff getCallSites getSystemErrorMap MIMEParams MIMEType setTraceSigInt
  transferableAbortController transferableAbortSignal
`;
Object.assign(util, refusals("util", MISSING));

export default util;
