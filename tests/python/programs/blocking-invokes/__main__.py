"""Plain invokes wherever a program can make one."""

import pulumi


class Echo(pulumi.CustomResource):
    def __init__(self, name, value, opts=None):
        super().__init__("test:index:Echo", name, {"value": value}, opts)


def look_up(key, opts=None):
    return pulumi.runtime.invoke("test:index:lookUp", {"key": key}, opts).value["key"]


def transform(args):
    return pulumi.ResourceTransformResult({"value": [args.props["value"], look_up(args.name)]}, args.opts)


def transformation(args):
    return pulumi.ResourceTransformationResult({"value": look_up("before sending")}, args.opts)


async def in_a_task():
    return look_up("in a task")


source = Echo("source", look_up("at the top"))
for number in range(20):
    inner = source.value.apply(lambda text, number=number: look_up(look_up(f"{text} {number}")))
    Echo(f"nested-{number}", inner, pulumi.ResourceOptions(transforms=[transform] if number % 5 == 0 else []))
Echo("awaits-an-input", look_up(Echo("known", "a known input").urn.apply(lambda _: "late")))
Echo("transformed", None, pulumi.ResourceOptions(transformations=[transformation]))
Echo("from-a-task", in_a_task())

provider = pulumi.ProviderResource("test", "explicit", {"prefix": "north"})
pulumi.export("provided", look_up("by a provider", pulumi.InvokeOptions(provider=provider)))
try:
    pulumi.runtime.invoke("test:index:fail", {})
except Exception as error:
    pulumi.export("refusal", str(error))
