// Remote components, their methods, and references to the children that their provider made.
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import { Echo, Provider, Remote } from "./sdk";

const provider = new Provider("explicit", { prefix: "north" });
const pet = new random.RandomPet("name");

const first = new Remote("first", { value: "plain" });
const second = new Remote("second", { value: { pet: pet.id, hidden: pulumi.secret("pw-4c9e02b7d1") } }, { providers: [provider] });

new Echo("after-child", { value: first.child.value }, { dependsOn: first.child });
new Echo("after-component", { value: second.value }, { dependsOn: [second], provider });
new Echo("holds-references", { value: [pet, first] });

export const shouted = first.shout(pet.id).result;
export const shoutedSecret = second.shout(pulumi.secret("pw-77d0a3e5c2")).result;
export const childId = first.child.id;
