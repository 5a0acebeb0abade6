import asyncio

import pulumi

size = asyncio.Future()
pulumi.Stash("database", input=size)
size.cancel()
