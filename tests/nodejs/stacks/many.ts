// Each stack waits for a timer, an invoke and the engine in turn, and counts in a module's state.
import * as pulumi from "@pulumi/pulumi";
import { Echo, Gen } from "./test";

let declared = 0;
const pause = () => new Promise((resolve) => setTimeout(resolve, Math.random() * 20));

export = async () => {
  await pause();
  const { stack } = await pulumi.runtime.invoke("test:index:echo", { stack: pulumi.getStack() });
  const shards = new Gen("source").items.apply(async (items) => {
    await pause();
    return items.map((item) => new Echo(item, `${stack}/${++declared}`).value);
  });
  return { shards };
};
