"""Transforms, which the engine calls back, for resources, a remote component's child and invokes."""

import asyncio

import pulumi
import pulumi_random as random


def add_owner(args):
    if not args.custom:
        return None
    keepers = pulumi.Output.from_input(args.props.get("keepers") or {}).apply(
        lambda given: {**given, "owner": args.name}
    )
    return pulumi.ResourceTransformResult({**args.props, "keepers": keepers}, args.opts)


async def shorten(args):
    await asyncio.sleep(0.005)
    more = pulumi.ResourceOptions(ignore_changes=["length"], custom_timeouts=pulumi.CustomTimeouts(create="2m"))
    return pulumi.ResourceTransformResult({**args.props, "length": 3}, pulumi.ResourceOptions.merge(args.opts, more))


def look_up_prefix(args):
    found = pulumi.runtime.invoke("test:index:lookUp", {"key": "prefix"}).value
    return pulumi.ResourceTransformResult({**args.props, "prefix": found["region"]}, args.opts)


def protect(args):
    return pulumi.ResourceTransformResult(args.props, args.opts.merge(pulumi.ResourceOptions(protect=True)))


pulumi.runtime.register_resource_transform(add_owner)
pulumi.runtime.register_invoke_transform(
    lambda args: pulumi.InvokeTransformResult({**args.args, "region": "north"}, args.opts)
)

seed = random.RandomPassword("seed", length=12)
group = pulumi.ComponentResource("acme:index:Group", "group", opts=pulumi.ResourceOptions(transforms=[shorten]))
pet = random.RandomPet(
    "pet", keepers={"seed": seed.result}, opts=pulumi.ResourceOptions(parent=group, transforms=[look_up_prefix])
)
pulumi.ComponentResource(
    "test:index:Remote", "remote", {"value": pet.id}, pulumi.ResourceOptions(transforms=[protect]), remote=True
)

pulumi.export("length", pet.length)
pulumi.export("keepers", pet.keepers)
