import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";

export interface SiteArgs {
  domain: pulumi.Input<string>;
  page: string;
  token: pulumi.Input<string>;
}

/** A site's settings. A Stash needs no cloud, and stands here for a bucket or a DNS record. */
export class Site extends pulumi.ComponentResource {
  readonly url: pulumi.Output<string>;
  readonly authorization: pulumi.Output<string>;

  constructor(name: string, args: SiteArgs, options?: pulumi.ComponentResourceOptions) {
    super("example:index:Site", name, {}, options);

    const etag = createHash("sha256").update(args.page).digest("hex").slice(0, 12);
    const page = new pulumi.Stash(`${name}-page`, { input: { text: args.page, etag } }, { parent: this });
    const host = new pulumi.Stash(
      `${name}-host`,
      { input: pulumi.interpolate`${name}.${args.domain}` },
      { parent: this, dependsOn: [page] },
    );
    const token = new pulumi.Stash(`${name}-token`, { input: args.token }, { parent: this });

    this.url = host.input.apply((host: string) => `https://${host}/`);
    this.authorization = pulumi.interpolate`Bearer ${token.input}`;
    this.registerOutputs({ url: this.url });
  }
}
