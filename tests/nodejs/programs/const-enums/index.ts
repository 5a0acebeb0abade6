// What TypeScript compiles differently when it sees one file at a time. Node.js runs this with the type checker.
import * as pulumi from "@pulumi/pulumi";
import { Access, Limits, Plan, Tier } from "./model";

const enum Port {
  Http = 80,
  Https = 443,
}

const plans: Plan[] = [
  { tier: Tier.Free, access: Access.Read },
  { tier: Tier.Paid, access: Access.All },
];
for (const plan of plans) {
  new pulumi.Stash(plan.tier, { input: { ...plan, port: Port.Https, seats: Limits.seats } });
}

export const redirect = pulumi.runtime.serializeFunction(() => [Port.Http, Port.Https]).then(({ text }) => text);
