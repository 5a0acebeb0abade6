import * as pulumi from "@pulumi/pulumi";
import { Echo } from "./test";

const isBroken = new pulumi.Config().getBoolean("broken");

export = async () => {
  new Echo("network");
  await new Promise<void>((resolve) => {
    if (!isBroken) resolve();
  });
  new Echo("database");
};
