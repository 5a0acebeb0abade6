// How secrecy spreads, and how a program ends it.
import { createHash } from "crypto";
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";

const config = new pulumi.Config();
const password = config.requireSecret("password");
const smtp = config.requireSecretObject<{ host: string; key: string }>("smtp");
const generated = new random.RandomPassword("generated", { length: 20 });
const marked = new random.RandomId("marked", { byteLength: 8 }, { additionalSecretOutputs: ["hex"] });

export const url = pulumi.interpolate`db://${config.require("user")}:${password}@db:${config.requireSecretNumber("port")}`;
export const digest = pulumi.unsecret(password.apply((text) => createHash("sha1").update(text).digest("hex")));
export const mailHost = pulumi.unsecret(smtp.host);
export const nested = { plain: "visible", list: [1, generated.result], inner: pulumi.secret({ hex: marked.hex }) };
export const document = pulumi.jsonStringify({ smtp, generated: generated.result });
export const parsed = pulumi.jsonParse(document).apply((value) => Object.keys(value));
export const flags = Promise.all([password, digest, pulumi.output("plain")].map((output) => pulumi.isSecret(output)));

new random.RandomPet("consumer", { keepers: { url, mailHost, digest }, prefix: smtp.key });
