import { execSync } from "child_process";
import { Echo } from "./test";

// Nothing ends this but the test's Ctrl-C.
execSync("touch started; exec sleep 1000");
new Echo("after");
