import asyncio

import pulumi

pulumi.Stash("database", input="orders")
pulumi.export("endpoint", asyncio.get_event_loop().create_future())
