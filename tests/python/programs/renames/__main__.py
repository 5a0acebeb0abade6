"""The second deployment moves and renames resources, and its aliases keep all but one from being deleted."""

import pulumi
import pulumi_random as random
from pulumi import Alias, ResourceOptions


class Group(pulumi.ComponentResource):
    def __init__(self, kind, name, opts=None):
        super().__init__(kind, name, None, opts)
        random.RandomPet(f"{name}-label", opts=ResourceOptions(parent=self))


def identifier(name, **options):
    random.RandomId(name, byte_length=8, opts=ResourceOptions(**options))


if pulumi.Config().require("layout") == "flat":
    for name in ("session", "cookie", "salt", "retired"):
        identifier(name)
    Group("acme:index:Folder", "web")
else:
    parent = Group("acme:index:Group", "frontend", ResourceOptions(aliases=[Alias("web", "acme:index:Folder")]))
    identifier("session", parent=parent, aliases=[Alias(parent=pulumi.ROOT_STACK_RESOURCE)])
    identifier("cookie-key", aliases=[Alias(name="cookie")])
    identifier("pepper", aliases=[pulumi.create_urn("salt", "random:index/randomId:RandomId")])
