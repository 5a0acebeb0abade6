import * as pulumi from "@pulumi/pulumi";
import { Echo } from "./test";

const isBroken = new pulumi.Config().getBoolean("broken");

const size = new Promise<string>((resolve) => {
  if (!isBroken) resolve("large");
});
new Echo("network");
new Echo("database", size);
