import * as pulumi from "@pulumi/pulumi";

async function lookUp(zone: string): Promise<string> {
  throw new RangeError(`there is no zone ${zone}`);
}

lookUp("north").then((id) => new pulumi.Stash("record", { input: id }));
