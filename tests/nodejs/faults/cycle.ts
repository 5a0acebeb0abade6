import * as pulumi from "@pulumi/pulumi";

const [peer, setPeer] = pulumi.deferredOutput<string>();
const left = new pulumi.Stash("left", { input: peer });
const right = new pulumi.Stash("right", { input: left.output });
setPeer(right.output);
