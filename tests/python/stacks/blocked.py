# case: {"options": {"grants": {"commands": ["*"]}}}
import asyncio
import os

import pulumi
from provider import Echo


async def slow_argument():
    # Nothing ends this but the test's Ctrl-C.
    os.system("touch started; exec sleep 1000")


pulumi.runtime.invoke("test:index:echo", {"value": asyncio.ensure_future(slow_argument())})
Echo("after")
