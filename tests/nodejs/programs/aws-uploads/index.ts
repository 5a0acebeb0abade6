// Inline Lambda functions. `@pulumi/aws` declares the bucket's notification only in `beforeExit`.
import * as crypto from "crypto";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import * as mime from "mime";
import { destinationOf } from "./naming";

const config = new pulumi.Config();
const maxBytes = config.requireNumber("maxBytes");
const webhookKey = config.requireSecret("webhookKey");

const uploads = new aws.s3.Bucket("uploads");
const index = new aws.dynamodb.Table("index", { hashKey: "key", attributes: [{ name: "key", type: "S" }] });

uploads.onObjectCreated(
  "record",
  async (event) => {
    for (const { s3 } of event.Records ?? []) {
      if (s3.object.size > maxBytes) continue;
      const type = mime.getType(s3.object.key) ?? "application/octet-stream";
      console.log(index.name.get(), destinationOf(s3.object.key, type));
    }
  },
  { filterPrefix: "incoming/" },
);

const notify = new aws.lambda.CallbackFunction<aws.s3.BucketEvent, void>("notify", {
  memorySize: 256,
  callback: async (event) => {
    const signature = crypto.createHmac("sha256", webhookKey.get()).update(JSON.stringify(event)).digest("hex");
    await fetch("https://hooks.example.test", { method: "POST", headers: { signature } });
  },
});
uploads.onObjectRemoved("forget", notify);

export const bucket = uploads.id;
