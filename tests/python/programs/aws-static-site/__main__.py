"""A folder of files behind a CDN."""

import hashlib
import mimetypes
import os
from pathlib import Path

import pulumi
from pulumi_aws import cloudfront, s3

SITE = Path(__file__).parent / "www"

bucket = s3.Bucket("site")
for folder, _, names in os.walk("www"):
    for name in names:
        path = os.path.join(folder, name)
        s3.BucketObject(
            os.path.relpath(path, "www"),
            bucket=bucket.id,
            source=pulumi.FileAsset(path),
            content_type=mimetypes.guess_type(path)[0],
            etag=hashlib.md5(Path(path).read_bytes()).hexdigest(),
        )

statement = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": pulumi.Output.concat(bucket.arn, "/*")}
s3.BucketPolicy("site", bucket=bucket.id, policy=pulumi.Output.json_dumps({"Statement": [statement]}))

cdn = cloudfront.Distribution(
    "site",
    enabled=True,
    comment=", ".join(sorted(path.name for path in SITE.rglob("*.*"))),
    origins=[cloudfront.DistributionOriginArgs(origin_id=bucket.arn, domain_name=bucket.bucket_regional_domain_name)],
    default_cache_behavior={
        "target_origin_id": bucket.arn,
        "viewer_protocol_policy": "redirect-to-https",
        "allowed_methods": ["GET", "HEAD"],
        "cached_methods": ["GET", "HEAD"],
        "forwarded_values": {"query_string": False, "cookies": {"forward": "none"}},
    },
    restrictions={"geo_restriction": {"restriction_type": "none"}},
    viewer_certificate=cloudfront.DistributionViewerCertificateArgs(cloudfront_default_certificate=True),
)

pulumi.export("url", pulumi.Output.format("https://{}", cdn.domain_name))
pulumi.export("cookies", cdn.default_cache_behavior.forwarded_values.cookies.forward)
