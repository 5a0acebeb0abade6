// Assets and archives of every kind, nested, promised and computed.
import * as fs from "fs";
import * as path from "path";
import * as zlib from "zlib";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

const { AssetArchive, FileArchive, FileAsset, RemoteArchive, RemoteAsset, StringAsset } = pulumi.asset;

const bucket = new aws.s3.Bucket("artifacts");
const words = fs.promises.readFile(path.join("handler", "data", "words.txt"), "utf8");

const code = bucket.id.apply(
  (name) =>
    new AssetArchive({
      ".": new FileArchive("./handler"),
      "settings.json": new StringAsset(JSON.stringify({ bucket: name }, null, 2)),
      "upper.txt": new StringAsset(words.then((text) => text.toUpperCase())),
      vendor: new AssetArchive({ "main.py": new FileAsset(path.resolve("handler/main.py")) }),
    }),
);
const handler = new aws.lambda.Function("handler", { role: "arn:role", runtime: "python3.12", handler: "main.handle", code });

new aws.s3.BucketObject("licence", { bucket: bucket.id, source: new RemoteAsset("https://files.example.test/licence") });
new aws.lambda.LayerVersion("tools", { layerName: "tools", code: new RemoteArchive("https://files.example.test/tools.zip") });

export const roundTrip = words.then((text) => zlib.gunzipSync(zlib.gzipSync(text)).toString());
export const members = handler.code.apply(async (archive) => Object.keys(await (archive as any).assets).sort());
