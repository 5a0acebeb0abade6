// Each way for an unknown to come near an `apply`, which prints what it gets.
import * as pulumi from "@pulumi/pulumi";
import { Echo, Gen, Remote } from "./test";

const gen = new Gen("gen");
const outputs: Record<string, pulumi.Output<any>> = {
  known: new Echo("known", "plain").value,
  direct: gen.value,
  id: gen.id,
  secret: gen.password,
  lifted: gen.items[0],
  all: pulumi.all([1, gen.value]),
  interpolated: pulumi.interpolate`x-${gen.value}`,
  json: pulumi.jsonStringify({ value: gen.value }),
  echoed: new Echo("echo", { nested: [gen.value] }).value,
  remote: new Remote("remote", gen.value).value,
  invoked: pulumi.runtime.invokeOutput("test:index:echo", { value: gen.value }),
};
for (const [name, output] of Object.entries(outputs)) {
  output.apply((value) => console.log(name, JSON.stringify(value)));
}
