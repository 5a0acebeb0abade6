import asyncio

import pulumi

address = asyncio.Future()
record = pulumi.Stash("record", input={"address": address})
pulumi.Stash("monitor", input=pulumi.Output.format("https://{}", record.output))
pulumi.export("name", record.output)
