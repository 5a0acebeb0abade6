// Starts index.js through the SDK's own entry point, given the variables that a Go program would get.

const { env } = process;
const flags = ["monitor", "engine", "organization", "project", "stack"].map(
  (name) => `--${name}=${env[`PULUMI_${name.toUpperCase()}`]}`,
);
process.argv.push(...flags, ...(env.PULUMI_DRY_RUN === "true" ? ["--dry-run"] : []), __dirname);
require("@pulumi/pulumi/cmd/run");
