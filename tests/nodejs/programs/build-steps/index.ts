// A program that builds what it deploys: it runs commands, writes files and hashes them.
import { execFile, execFileSync, spawnSync } from "child_process";
import { createHash } from "crypto";
import * as fs from "fs";
import { pipeline } from "stream/promises";
import { promisify } from "util";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

const build = process.env.BUILD_NUMBER ?? "local";
const sorted = execFileSync("sort", { input: fs.readFileSync("src/routes.txt"), encoding: "utf8" });
const lint = spawnSync("sh", ["-c", "echo 'two warnings' >&2; exit 3"], { encoding: "utf8" });

fs.mkdirSync("dist/meta", { recursive: true });
fs.writeFileSync("dist/routes.json", JSON.stringify(sorted.trim().split("\n")));
fs.copyFileSync("src/routes.txt", "dist/meta/routes.txt");

async function digestOf(file: string) {
  const hash = createHash("sha256");
  await pipeline(fs.createReadStream(file), hash);
  return hash.read().toString("hex");
}

const bucket = new aws.s3.Bucket("releases");
new aws.s3.BucketObject("release", {
  bucket: bucket.id,
  key: `${build}.zip`,
  source: new pulumi.asset.FileArchive("dist"),
  sourceHash: digestOf("dist/routes.json"),
  metadata: { lint: `${lint.status}: ${lint.stderr.trim()}`, commit: process.env.COMMIT_THAT_IS_UNSET ?? "none" },
});

export const announced = bucket.id.apply(async (id) => {
  const { stdout } = await promisify(execFile)("sh", ["-c", 'echo "released to $0"', id]);
  return stdout;
});
