import * as pulumi from "@pulumi/pulumi";

class Site extends pulumi.ComponentResource {
  readonly bucket: pulumi.Stash;

  constructor(name: string, args: { origin: pulumi.Input<string> }) {
    super("acme:web:Site", name, args);
    this.bucket = new pulumi.Stash("bucket", { input: "pages" }, { parent: this });
  }
}

const [origin, setOrigin] = pulumi.deferredOutput<string>();
const site = new Site("www", { origin });
setOrigin(site.bucket.output);
