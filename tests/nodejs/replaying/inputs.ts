// Takes an input of every kind that differs from run to run.
import { execSync } from "child_process";
import { randomUUID } from "crypto";
import * as fs from "fs";
import * as os from "os";
import * as path from "path";
import * as pulumi from "@pulumi/pulumi";
import { Echo } from "./test";

// Room for a new line.
const made = execSync("touch ran; echo $$", { encoding: "utf8" }).trim();
const packaged = fs.readFileSync(path.join(__dirname, "package.json"), "utf8").length;

const generated = path.join(fs.mkdtempSync(path.join(os.tmpdir(), "made-")), "token.js");
fs.writeFileSync(generated, `exports.token = "${randomUUID()}";`);
const { token } = require(generated);

pulumi.runtime.registerResourceTransform(({ props, opts }) => ({ props: { ...props, owner: token }, opts }));
const greet = new pulumi.ResourceHook("greet", ({ name }) => console.log(`made ${name}`));

export = async () => {
  const response = await fetch(`${process.env.ECHO_URL}/redirect/302/body`);
  await new Promise((resolve) => setTimeout(resolve, 1));
  const inputs = [made, packaged, token, response.status, Math.random(), Date.now()];
  console.log(`inputs: ${inputs.join(" ")}`);

  const file = new pulumi.asset.FileAsset(generated);
  const site = new Echo("site", { size: "small", inputs, file }, { hooks: { afterCreate: [greet] } });
  return { size: site.value.apply((value) => value.size) };
};
