// `main` names a file in a subfolder, and the option `tsconfig` an old target, which rewrites async functions.
import * as path from "path";
import * as pulumi from "@pulumi/pulumi";
import { version } from "../package.json";
import { ports } from "../shared/ports";

const check = async (host: string) => ({ ...ports, reply: await fetch(`http://${host}:${ports.web}/${version}`) });

new pulumi.Stash("release", { input: { version, ...ports } });

export const folders = { start: process.cwd(), own: __dirname, root: path.basename(pulumi.getRootDirectory()) };
export const healthCheck = pulumi.runtime.serializeFunction(check).then(({ text }) => text);
