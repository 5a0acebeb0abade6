import * as pulumi from "@pulumi/pulumi";

const address = new Promise<string>(() => {});
const record = new pulumi.Stash("record", { input: { address } });
new pulumi.Stash("monitor", { input: pulumi.interpolate`https://${record.output}` });
export const name = record.output;
