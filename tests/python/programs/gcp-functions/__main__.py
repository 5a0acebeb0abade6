"""A function whose source is uploaded under a name that follows its content."""

import base64
import glob
import hashlib

import pulumi
from pulumi_gcp import cloudfunctions, storage

assets = {}
digest = hashlib.sha256()
for path in sorted(glob.glob("source/**/*.py", recursive=True)):
    assets[path.removeprefix("source/")] = pulumi.FileAsset(path)
    with open(path, "rb") as file:
        digest.update(file.read())
version = base64.b32encode(digest.digest()).decode()[:8].lower()

rule = storage.BucketLifecycleRuleArgs(action={"type": "Delete"}, condition={"age": 30})
bucket = storage.Bucket("sources", location="EU", lifecycle_rules=[rule])
archive = storage.BucketObject(f"greet-{version}", bucket=bucket.name, source=pulumi.AssetArchive(assets))
function = cloudfunctions.Function(
    "greet",
    runtime="python312",
    entry_point="greet",
    source_archive_bucket=bucket.name,
    source_archive_object=archive.name,
    trigger_http=True,
)
cloudfunctions.FunctionIamMember(
    "public",
    cloud_function=function.name,
    region=function.region,
    role="roles/cloudfunctions.invoker",
    member="allUsers",
)

pulumi.export("url", function.https_trigger_url)
