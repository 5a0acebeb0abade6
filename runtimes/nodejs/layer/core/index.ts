// What the built-ins may use of the layer's first script. They import it as `#core`.

export { builtin, internal } from "./builtins";
export { currentContext, enterWith, runIn, runWith, type Context } from "./context";
export { engine } from "./engine";
export { environment, environmentChanges, withheldVariable } from "./environment";
export { codedError, unsupported } from "./errors";
export { deployment, host } from "./host";
export { callHost, callHostSync } from "./host-calls";
export { timeZone, zoneName } from "./local-time";
export { defer, nextTick, startTimer, type Timer } from "./loop";
export { memoize } from "./memoize";
export { nativeGroup } from "./natives";
export { currentSite, markPosition } from "./sites";
export { clock } from "../globals/clock";
export { BUILTIN_NAMES, isBuiltin } from "../modules/builtin-names";
export { createRequire, Module } from "../modules/commonjs";
