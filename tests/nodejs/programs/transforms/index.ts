// Transforms, which the engine calls back, for resources, a remote component's child and invokes.
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";

class Remote extends pulumi.ComponentResource {
  constructor(name: string, value: pulumi.Input<string>, opts?: pulumi.ComponentResourceOptions) {
    super("test:index:Remote", name, { value }, opts, true);
  }
}

pulumi.runtime.registerResourceTransform(({ custom, name, props, opts }) => {
  if (!custom) return undefined;
  const keepers = pulumi.output(props.keepers).apply((given) => ({ ...given, owner: `team-${name}` }));
  return { props: { ...props, keepers }, opts };
});
pulumi.runtime.registerInvokeTransform(({ args, opts }) => ({ args: { ...args, region: "north" }, opts }));

const seed = new random.RandomPassword("seed", { length: 12 });

const slowly: pulumi.ResourceTransform = async ({ props, opts }) => {
  await new Promise((resolve) => setTimeout(resolve, 5));
  const more = { ignoreChanges: ["length"], aliases: [{ name: "former" }], customTimeouts: { create: "2m" } };
  return { props: { ...props, length: 3 }, opts: pulumi.mergeOptions(opts, more) };
};
const lookingUp: pulumi.ResourceTransform = async ({ props, opts }) => {
  const { region } = await pulumi.runtime.invoke("test:index:lookUp", { key: "prefix" });
  return { props: { ...props, prefix: region }, opts };
};

const group = new pulumi.ComponentResource("acme:index:Group", "group", {}, { transforms: [slowly] });
const pet = new random.RandomPet("pet", { keepers: { seed: seed.result } }, { parent: group, transforms: [lookingUp] });
new Remote("remote", pet.id, { transforms: [({ props, opts }) => ({ props, opts: { ...opts, protect: true } })] });

export const length = pet.length;
export const keepers = pet.keepers;
