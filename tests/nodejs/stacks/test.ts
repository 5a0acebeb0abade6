// The SDK of the provider `test`, which the mock engine has too.
import * as pulumi from "@pulumi/pulumi";

/** Its outputs are its inputs. */
export class Echo extends pulumi.CustomResource {
  readonly value!: pulumi.Output<any>;

  constructor(name: string, value?: pulumi.Input<any>, opts?: pulumi.CustomResourceOptions) {
    super("test:index:Echo", name, { value }, opts);
  }
}

/** Its outputs are unknown until it is created. */
export class Gen extends pulumi.CustomResource {
  readonly value!: pulumi.Output<string>;
  readonly items!: pulumi.Output<string[]>;
  readonly password!: pulumi.Output<string>;

  constructor(name: string) {
    super("test:index:Gen", name, { value: undefined, items: undefined, password: undefined });
  }
}

/** A remote component with one child. */
export class Remote extends pulumi.ComponentResource {
  readonly value!: pulumi.Output<any>;

  constructor(name: string, value: pulumi.Input<any>) {
    super("test:index:Remote", name, { value }, {}, true);
  }
}
