// Hooks around a create, an update and a delete, and one that retries a failure.
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";

class Flaky extends pulumi.CustomResource {
  constructor(name: string, opts: pulumi.CustomResourceOptions) {
    super("test:index:Fail", name, { failures: 2 }, opts);
  }
}

const release = new pulumi.Config().requireNumber("release");

const announce = (when: string) => (args: pulumi.ResourceHookArgs) => {
  console.log(when, args.name, JSON.stringify([args.oldInputs?.keepers, args.newInputs?.keepers]));
};
const validate = new pulumi.ResourceHook("validate", announce("validating"), { onDryRun: true });
const drain = new pulumi.ResourceHook("drain", async ({ id }) => {
  await new Promise((resolve) => setTimeout(resolve, 5));
  await pulumi.log.info(`drained ${id}`);
});
const retry = new pulumi.ErrorHook("retry", ({ errors }) => errors.length < 3);

const hooks = {
  beforeCreate: [validate],
  afterCreate: [announce("created")],
  beforeUpdate: [validate, announce("updating")],
  beforeDelete: [drain],
};
new random.RandomPet("server", { keepers: { release: `${release}` } }, { hooks });
new random.RandomPet(`canary-${release}`, {}, { hooks: { afterDelete: [drain] } });
new Flaky("flaky", { hooks: { onError: [retry] } });
