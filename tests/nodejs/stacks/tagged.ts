// The key `tagger` is the type of a remote component that installs a stack transform.
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const firstType = "test:legacy:Echo";
const type = config.get("type") ?? firstType;

class Record extends pulumi.CustomResource {}

const tagger = new pulumi.ComponentResource(config.require("tagger"), "tagger", { owner: "storage" }, {}, true);
const aliases = type === firstType ? [] : [{ type: firstType }];
new Record(type, "record", { tags: { tier: "cold" } }, { aliases, dependsOn: tagger });
