import asyncio

import pulumi

gate, resolve = pulumi.deferred_output()


async def deploy():
    await gate.future()
    resolve(pulumi.Stash("database", input="orders").output)


asyncio.ensure_future(deploy())
