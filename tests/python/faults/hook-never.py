import asyncio

import pulumi


async def wait_for_approval(args):
    await asyncio.Future()


hooks = pulumi.ResourceHookBinding(before_create=[pulumi.ResourceHook("audit", wait_for_approval)])
pulumi.Stash("database", input="orders", opts=pulumi.ResourceOptions(hooks=hooks))
