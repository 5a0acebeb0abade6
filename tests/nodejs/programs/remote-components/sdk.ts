// An SDK for the mock's package `test`, in the shape of a generated one.
import * as pulumi from "@pulumi/pulumi";

export class Provider extends pulumi.ProviderResource {
  constructor(name: string, args: { prefix: pulumi.Input<string> }) {
    super("test", name, args);
  }
}

export class Echo extends pulumi.CustomResource {
  readonly value!: pulumi.Output<any>;

  constructor(name: string, args?: { value: pulumi.Input<any> }, opts?: pulumi.CustomResourceOptions) {
    super("test:index:Echo", name, { value: args?.value }, opts);
  }
}

export class Remote extends pulumi.ComponentResource {
  readonly value!: pulumi.Output<string>;
  readonly child!: pulumi.Output<Echo>;

  constructor(name: string, args: { value: pulumi.Input<any> }, opts?: pulumi.ComponentResourceOptions) {
    super("test:index:Remote", name, { value: args.value, child: undefined }, opts, true);
  }

  shout(text: pulumi.Input<string>): pulumi.Output<{ result: string }> {
    return pulumi.runtime.call("test:index:Remote/shout", { __self__: this, text }, this);
  }
}

pulumi.runtime.registerResourceModule("test", "index", {
  construct: (name, _type, urn) => new Echo(name, undefined, { urn }),
});
