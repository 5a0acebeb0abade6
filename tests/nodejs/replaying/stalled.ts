import * as pulumi from "@pulumi/pulumi";
import { Echo } from "./test";

console.log(`size ${new pulumi.Config().require("size")}`);
new Echo("site", new Promise(() => {}));
