// Two components that need each other's outputs, and one that initializes itself asynchronously.
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";

class Peer extends pulumi.ComponentResource {
  readonly address: pulumi.Output<string>;

  constructor(name: string, args: { peer: pulumi.Input<string> }) {
    super("acme:index:Peer", name);
    this.address = new random.RandomPet(`${name}-address`, {}, { parent: this }).id;
    new random.RandomId(`${name}-tunnel`, { byteLength: 4, keepers: { to: args.peer } }, { parent: this });
    this.registerOutputs({ address: this.address });
  }
}

class Fleet extends pulumi.ComponentResource<random.RandomPet[]> {
  readonly members = pulumi.output(this.getData()).apply((pets) => pulumi.all(pets.map((pet) => pet.id)));

  constructor(name: string, size: Promise<number>) {
    super("acme:index:Fleet", name, { size });
  }

  protected async initialize(args: pulumi.Inputs) {
    const length = await args.size;
    return Array.from({ length }, (_, index) => new random.RandomPet(`member-${index}`, {}, { parent: this }));
  }
}

const [westAddress, resolveWestAddress] = pulumi.deferredOutput<string>();
const east = new Peer("east", { peer: westAddress });
const west = new Peer("west", { peer: east.address });
resolveWestAddress(pulumi.secret(west.address));

export const members = new Fleet("fleet", new Promise((resolve) => setImmediate(resolve, 3))).members;
