"""An SDK for the mock's package `test`, in the shape of a generated one."""

import pulumi
import semver


class Echo(pulumi.CustomResource):
    def __init__(self, name, value=None, opts=None):
        super().__init__("test:index:Echo", name, {"value": value}, opts)


@pulumi.output_type
class Shouted:
    result: str = pulumi.property("result")


class Remote(pulumi.ComponentResource):
    def __init__(self, name, value, opts=None):
        super().__init__("test:index:Remote", name, {"value": value, "child": None}, opts, remote=True)

    def shout(self, text):
        return pulumi.runtime.call("test:index:Remote/shout", {"__self__": self, "text": text}, res=self, typ=Shouted)


class Module(pulumi.runtime.ResourceModule):
    def version(self):
        return semver.VersionInfo(1)

    def construct(self, name, typ, urn):
        return Echo(name, opts=pulumi.ResourceOptions(urn=urn))


pulumi.runtime.register_resource_module("test", "index", Module())
