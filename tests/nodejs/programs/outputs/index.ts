// Outputs and promises, combined in the ways that programs combine them, and values of every kind.
import { setTimeout as sleep } from "timers/promises";
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";

const pets = ["a", "b", "c"].map((name) => new random.RandomPet(name));
const shuffle = new random.RandomShuffle("order", { inputs: pets.map((pet) => pet.id) });

export const joined = pulumi.all(pets.map((pet) => pet.id)).apply((ids) => ids.join("+"));
export const lifted = shuffle.inputs[1].length;
export const chained = pets[0].id.apply(async (id) => {
  await sleep(1);
  return pets[1].id.apply((other) => ({ id, other: pets[2].id.apply((third) => other + third) }));
});
export const byId = pulumi.iterable.toObject(shuffle.inputs, (id) => [id, id.length]);
export const grouped = pulumi.iterable.groupBy(shuffle.inputs, (id) => [id < "b" ? "early" : "late", id]);

// The loser of this race never settles, which is no fault.
export const raced = Promise.race([sleep(1, "timer"), new Promise(() => {})]);
export const recovered = pulumi.runtime.invoke("test:index:fail", {}).catch((error) => error.message);
export const settled = Promise.allSettled([pulumi.runtime.invoke("test:index:reject", {}), 1]).then((results) =>
  results.map((result) => result.status),
);

export const values = {
  numbers: [0, -1.5, 2 ** 53, 1e-9, 0.1 + 0.2],
  texts: ["", "line\nbreak", "nul\0", "😀", "x".repeat(70000).length],
  empty: [[], {}, null, undefined],
  keys: { "": 1, "a.b": 2, 10: 3, __internal: 4 },
  date: new Date(0).toJSON(),
};
export const wholeResource = pets[0];
export const misuse = `${pets[0].id}`.split("\n")[0];

pulumi.log.info("about one resource", pets[0]);
pulumi.log.warn("a warning of the program's own");
