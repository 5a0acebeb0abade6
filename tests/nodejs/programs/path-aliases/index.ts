// tsconfig's `paths` and `extends`. The target shows in the text of a serialized function.
import "tsconfig-paths/register";
import * as pulumi from "@pulumi/pulumi";
import { Token } from "@components/token";
import settings from "@settings";
import { registered } from "./src/registry";

export const token = new Token("deploy").value;
export const components = registered;
export const handler = pulumi.runtime.serializeFunction(() => settings.retention?.days ?? 7).then(({ text }) => text);
