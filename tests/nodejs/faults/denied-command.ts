import { execSync } from "child_process";

export const commit = execSync("git rev-parse HEAD").toString();
