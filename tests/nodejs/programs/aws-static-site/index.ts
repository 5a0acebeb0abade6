// A folder of files behind a CDN, with a certificate from a second region.
import { createHash } from "crypto";
import * as fs from "fs";
import * as path from "path";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import mime = require("mime");

const domain = new pulumi.Config().require("domain");
const root = path.join(__dirname, "public");

function* filesIn(folder: string): Generator<string> {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const full = path.join(folder, entry.name);
    if (entry.isDirectory()) yield* filesIn(full);
    else yield full;
  }
}

const bucket = new aws.s3.Bucket("site", { tags: { domain, region: aws.config.region! } });
for (const file of filesIn(root)) {
  const key = path.relative(root, file);
  new aws.s3.BucketObject(
    key,
    {
      bucket: bucket.id,
      source: new pulumi.asset.FileAsset(file),
      contentType: mime.getType(file) ?? undefined,
      etag: createHash("md5").update(fs.readFileSync(file)).digest("hex"),
    },
    { parent: bucket },
  );
}

const virginia = new aws.Provider("virginia", { region: "us-east-1" });
const zone = aws.route53.getZoneOutput({ name: domain.split(".").slice(1).join(".") });
const certificate = new aws.acm.Certificate("site", { domainName: domain, validationMethod: "DNS" }, { provider: virginia });
const proof = new aws.route53.Record("proof", {
  zoneId: zone.zoneId,
  name: certificate.domainValidationOptions[0].resourceRecordName,
  type: certificate.domainValidationOptions[0].resourceRecordType,
  records: [certificate.domainValidationOptions[0].resourceRecordValue],
  ttl: 60 * 10,
});

const cdn = new aws.cloudfront.Distribution(
  "cdn",
  {
    enabled: true,
    aliases: [domain],
    origins: [{ originId: bucket.arn, domainName: bucket.bucketRegionalDomainName }],
    defaultCacheBehavior: {
      targetOriginId: bucket.arn,
      viewerProtocolPolicy: "redirect-to-https",
      allowedMethods: ["GET", "HEAD"],
      cachedMethods: ["GET", "HEAD"],
    },
    restrictions: { geoRestriction: { restrictionType: "none" } },
    viewerCertificate: { acmCertificateArn: certificate.arn, sslSupportMethod: "sni-only" },
  },
  { dependsOn: proof },
);

new aws.s3.BucketPolicy("site", {
  bucket: bucket.id,
  policy: pulumi.jsonStringify({
    Statement: [
      {
        Effect: "Allow",
        Action: "s3:GetObject",
        Resource: pulumi.interpolate`${bucket.arn}/*`,
        Condition: { StringEquals: { "AWS:SourceArn": cdn.arn } },
      },
    ],
  }),
});

export const url = new URL("/index.html?from=pulumi stack", `https://${domain}`).href;
export const cdnDomain = cdn.domainName;
