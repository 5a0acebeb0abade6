"""A little of everything that ends up in a stack's state."""

import os

import pulumi
from leases import Lease, Leases
from provider import Echo, Gen, Remote

config = pulumi.Config()
region = config.require("region")


def add_region(args):
    if args.name == "site":
        return pulumi.ResourceTransformResult({"value": [args.props["value"], region]}, args.opts)


class Service(pulumi.ComponentResource):
    def __init__(self, name, opts):
        super().__init__("acme:index:Service", name, {}, opts)
        Echo("handler", pulumi.AssetArchive({"index.py": pulumi.StringAsset(f"REGION = {region!r}")}), parent=self)
        self.register_outputs({"region": region})


pulumi.runtime.register_resource_transform(add_region)
database = Gen("database")
remote = Remote("remote", database.value)
regional = pulumi.ProviderResource("test", "regional", {"prefix": region})
Service("service", pulumi.ResourceOptions(providers=[regional], depends_on=[remote]))
Echo("site", pulumi.FileAsset("provider.py"), retain_on_delete=True)
Echo("login", {"password": config.require_secret("password"), "size": os.path.getsize("provider.py")})
database.items.apply(lambda items: [Echo(f"shard-{item}", os.environ["SHARD_SIZE"]) for item in items])
lease = Lease(Leases(region), "lease", {})

pulumi.export("url", pulumi.Output.format("db://{}@{}", database.password, remote.value))
pulumi.export("lease", lease.id)
