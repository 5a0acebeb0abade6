// The key `source` names the resource whose output `inner` waits for.
import * as pulumi from "@pulumi/pulumi";
import { Echo, Gen } from "./test";

const source = new pulumi.Config().get("source") ?? "first";
const generators: Record<string, Gen> = { first: new Gen("first") };
if (source !== "first") generators[source] = new Gen(source);

new Echo("other", source);
generators[source].value.apply((value) => {
  console.log(`the apply got ${value}`);
  new Echo("inner", value);
});
