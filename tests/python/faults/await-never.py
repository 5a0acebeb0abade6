import asyncio

import pulumi

approved = asyncio.Event()


async def deploy():
    await approved.wait()
    pulumi.Stash("database", input="orders")


asyncio.ensure_future(deploy())
