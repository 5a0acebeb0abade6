"""A program that uses much of the runtime. Each release keeps a copy, with its stack."""

import base64
import gzip
import hashlib
import mimetypes
import os
from pathlib import Path

import pulumi

password = pulumi.Config().require_secret("password")


def add_owner(args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult | None:
    if args.name != "server":
        return None
    return pulumi.ResourceTransformResult({**args.props, "owner": "shop"}, args.opts)


pulumi.runtime.register_resource_transform(add_owner)

site = pulumi.ComponentResource("shop:index:Site", "site")
manifest = Path("Pulumi.yaml").read_bytes()
inputs = {
    "key": password,
    "release": os.environ.get("RELEASE", "none"),
    "digest": hashlib.sha256(manifest).hexdigest(),
    "packed": base64.b64encode(gzip.compress(manifest, mtime=0)).decode(),
    "type": mimetypes.guess_type("index.html")[0],
}
server = pulumi.CustomResource("test:index:Echo", "server", inputs, pulumi.ResourceOptions(parent=site))

page = {"page": pulumi.StringAsset("<h1>Shop</h1>")}
pulumi.CustomResource("test:index:Echo", "page", page, pulumi.ResourceOptions(depends_on=[server]))

server.id.apply(lambda _: pulumi.Stash("late", input=sum([0.1] * 10)))

pulumi.export("password", password)
