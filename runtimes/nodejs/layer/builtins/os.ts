import { environment, environmentChanges, host, unsupported } from "#core";
import { refusals } from "#internal/placeholders";

import { constants } from "./os/constants";

/** Facts about the machine, which the sandbox does not have. */
const MISSING = `
  freemem getPriority hostname loadavg networkInterfaces release setPriority totalmem uptime userInfo version
`;

function homedir(): string {
  const home = environment.HOME;
  if (home === undefined) {
    throw unsupported("`os.homedir` without the variable `HOME`", "set `HOME`");
  }
  return home;
}

/** The host's own temporary folder is not granted, so only a `TMPDIR` that the program has set is honoured. */
function tmpdir(): string {
  const folder = environmentChanges().changed.get("TMPDIR") || host.setting("scratch");
  if (folder === undefined) {
    throw unsupported("`os.tmpdir` in a run that has no scratch folder", "set TMPDIR to a writable folder");
  }
  return folder.replace(/(?<=.)\/$/, "");
}

function machine(): string {
  const arm = process.platform === "darwin" ? "arm64" : "aarch64";
  return process.arch === "arm64" ? arm : "x86_64";
}

export default {
  ...refusals("os", MISSING, "pass the value in as configuration"),
  arch: () => process.arch,
  // Libraries size their pools by these two as they load. Node's list is also empty if the system does not tell.
  availableParallelism: () => 1,
  cpus: () => [],
  endianness: () => "LE",
  homedir,
  machine,
  platform: () => process.platform,
  tmpdir,
  type: () => (process.platform === "darwin" ? "Darwin" : "Linux"),
  constants,
  EOL: "\n",
  devNull: "/dev/null",
};
