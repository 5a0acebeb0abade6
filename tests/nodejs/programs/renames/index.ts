// The second deployment moves and renames resources, and its aliases keep all but one from being deleted.
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";

class Group extends pulumi.ComponentResource {
  constructor(type: string, name: string, opts?: pulumi.ComponentResourceOptions) {
    super(type, name, {}, opts);
    new random.RandomPet(`${name}-label`, {}, { parent: this });
    this.registerOutputs();
  }
}

if (new pulumi.Config().require("layout") === "flat") {
  new random.RandomId("session", { byteLength: 8 });
  new random.RandomId("cookie", { byteLength: 8 });
  new random.RandomId("salt", { byteLength: 8 });
  new random.RandomId("retired", { byteLength: 8 });
  new Group("acme:index:Folder", "web");
} else {
  const parent = new Group("acme:index:Group", "frontend", { aliases: [{ name: "web", type: "acme:index:Folder" }] });
  new random.RandomId("session", { byteLength: 8 }, { parent, aliases: [{ parent: pulumi.rootStackResource }] });
  new random.RandomId("cookie-key", { byteLength: 8 }, { aliases: [{ name: pulumi.output("cookie") }] });
  const formerUrn = pulumi.createUrn("salt", "random:index/randomId:RandomId");
  new random.RandomId("pepper", { byteLength: 8 }, { aliases: [formerUrn] });
}
