// The deprecated module that joins the constants of three others. `graceful-fs` loads it.

import { constants as crypto } from "node:crypto";
import { constants as fs } from "node:fs";
import { constants as os } from "node:os";

export default { ...os.dlopen, ...os.errno, ...os.priority, ...os.signals, ...fs, ...crypto };
