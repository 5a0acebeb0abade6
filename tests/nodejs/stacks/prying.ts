import * as fs from "fs";
import * as pulumi from "@pulumi/pulumi";
import { Echo } from "./test";

new Echo("found", fs.readFileSync(new pulumi.Config().require("file"), "utf8"));
