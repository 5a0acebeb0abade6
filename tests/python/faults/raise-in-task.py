import asyncio

import pulumi


async def deploy(zone):
    pulumi.Stash("record", input={"south": 1}[zone])


asyncio.ensure_future(deploy("north"))
