"""Hooks around a create, an update and a delete, and one that retries a failure."""

import asyncio

import pulumi
import pulumi_random as random

release = pulumi.Config().require_int("release")


def announce(when):
    return lambda args: print(when, args.name, (args.old_inputs or {}).get("keepers"), args.new_inputs["keepers"])


async def wait_for_connections(args):
    await asyncio.sleep(0.005)
    print("drained", pulumi.runtime.invoke("test:index:lookUp", {"id": args.id}).value["id"])


validate = pulumi.ResourceHook("validate", announce("validating"), pulumi.ResourceHookOptions(on_dry_run=True))
drain = pulumi.ResourceHook("drain", wait_for_connections)
retry = pulumi.ErrorHook("retry", lambda args: len(args.errors) < 3)

hooks = pulumi.ResourceHookBinding(
    before_create=[validate],
    after_create=[announce("created")],
    before_update=[validate, announce("updating")],
    before_delete=[drain],
)
random.RandomPet("server", keepers={"release": str(release)}, opts=pulumi.ResourceOptions(hooks=hooks))
random.RandomPet(
    f"canary-{release}", opts=pulumi.ResourceOptions(hooks=pulumi.ResourceHookBinding(after_delete=[drain]))
)
flaky = pulumi.ResourceOptions(hooks=pulumi.ResourceHookBinding(on_error=[retry]))
pulumi.CustomResource("test:index:Fail", "flaky", {"failures": 2}, flaky)
