import * as pulumi from "@pulumi/pulumi";

const settings = new pulumi.Stash("settings", { input: "{" });
const port = settings.output.apply((text: string) => {
  throw new Error(`no port in ${text}`);
});
new pulumi.Stash("listener", { input: port });
export const url = pulumi.interpolate`http://localhost:${port}`;
