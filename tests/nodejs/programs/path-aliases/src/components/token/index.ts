import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import settings from "@settings";
import { component } from "src/registry";

@component
export class Token extends pulumi.ComponentResource {
  readonly value: pulumi.Output<string>;

  constructor(name: string) {
    super("acme:index:Token", name);
    this.value = new random.RandomPassword(name, { length: 32, keepers: { owner: settings.owner } }, { parent: this }).result;
  }
}
