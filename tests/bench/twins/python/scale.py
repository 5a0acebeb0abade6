"""examples/scale, written with Pulumi's Python SDK. It starts itself from the variables that a Go program would get."""

import asyncio
import os

import pulumi
from pulumi.runtime import settings


def program() -> None:
    config = pulumi.Config()
    chain = config.get("shape") == "chain"

    last: pulumi.Stash | None = None
    for index in range(config.require_int("count")):
        name = f"item-{index}"
        value = last.output if chain and last else {"index": index, "name": name, "tags": {"a": "1", "b": "2"}}
        last = pulumi.Stash(name, input=value)
    if last:
        pulumi.export("last", last.output)


async def main() -> None:
    settings.configure(
        settings.Settings(
            monitor=os.environ["PULUMI_MONITOR"],
            engine=os.environ["PULUMI_ENGINE"],
            organization=os.environ["PULUMI_ORGANIZATION"],
            project=os.environ["PULUMI_PROJECT"],
            stack=os.environ["PULUMI_STACK"],
            dry_run=os.environ["PULUMI_DRY_RUN"] == "true",
        )
    )
    await pulumi.runtime.run_in_stack(program)


asyncio.run(main())
