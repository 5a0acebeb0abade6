// Transformations, which the SDK applies itself while it constructs a resource.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

pulumi.runtime.registerStackTransformation(({ type, props, opts }) => {
  if (!type.startsWith("aws:")) return undefined;
  return { props: { ...props, tags: { ...props.tags, project: pulumi.getProject() } }, opts };
});

class Pipeline extends pulumi.ComponentResource {
  constructor(name: string, opts: pulumi.ComponentResourceOptions) {
    super("acme:aws:Pipeline", name, {}, opts);
    new aws.sqs.Queue(`${name}-input`, { tags: { stage: "input" } }, { parent: this });
    new aws.sns.Topic(`${name}-output`, {}, { parent: this });
  }
}

// The queue comes to depend on its sibling, which is constructed after it.
let foundTopic: (topic: pulumi.Resource) => void;
const topic = new Promise<pulumi.Resource>((resolve) => (foundTopic = resolve));
const queueAfterTopic: pulumi.ResourceTransformation = ({ resource, name, props, opts }) => {
  if (name.endsWith("-output")) foundTopic(resource);
  if (!name.endsWith("-input")) return undefined;
  return { props, opts: pulumi.mergeOptions(opts, { dependsOn: topic, retainOnDelete: true }) };
};

new Pipeline("orders", { transformations: [queueAfterTopic], protect: true });
