// examples/scale, written with Pulumi's Node.js SDK.

const pulumi = require("@pulumi/pulumi");

const config = new pulumi.Config();
const count = config.requireNumber("count");
const chain = config.get("shape") === "chain";

let last;
for (let index = 0; index < count; index++) {
  const name = `item-${index}`;
  const input = chain && last ? last.output : { index, name, tags: { a: "1", b: "2" } };
  last = new pulumi.Stash(name, { input });
}
exports.last = last?.output;
