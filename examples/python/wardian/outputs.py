"""Values that come later, and may be secret or unknown."""

import asyncio
from collections.abc import Awaitable, Callable, Generator
from typing import Any

from wit_world.imports import run
from wit_world.imports import types as wit

from . import sites
from .loop import IN_MAP, LOOP, Job, Skipped, latch
from .values import Marked, Marks, Unknown, encode, reveal


class Output:
    """No code of the user's sees an unknown: a `map` is skipped, and so is the rest of a task that awaits one."""

    def __init__(self, compute: Callable[[], Awaitable[object]], kind: wit.TaskKind = wit.TaskKind.RELAY) -> None:
        async def work() -> object:
            return await compute()

        self.task = LOOP.start(work(), Job(wit.Activity(kind, sites.caller())))

    def map(self, function: Callable[[Any], object]) -> "Output":
        """The function must declare no resources."""

        async def compute() -> object:
            revealed = await self.reveal()
            if isinstance(revealed.value, Unknown):
                return revealed
            IN_MAP.set(True)
            return Marked(await settle(function(revealed.value)), revealed.marks)

        return Output(compute, wit.TaskKind.MAP)

    def __await__(self) -> Generator[Any, None, Any]:
        value = (yield from self.reveal().__await__()).value
        if isinstance(value, Unknown):
            raise Skipped(wit.Gap_Unknown(value.source))
        return value

    async def reveal(self) -> Marked:
        """Gets the value for the user's code, and tells the host if there is none."""
        activity = LOOP.job().activity
        if activity.kind != wit.TaskKind.MAP:
            activity = wit.Activity(activity.kind, sites.caller())
        try:
            revealed = reveal(await settle(self))
        except Skipped as skipped:
            run.skipped(activity, skipped.gap)
            raise
        if isinstance(revealed.value, Unknown):
            run.skipped(activity, wit.Gap_Unknown(revealed.value.source))
        return revealed


def secret(value: str) -> Marked:
    run.conceal(encode(value))
    return Marked(value, Marks(secret=True))


async def settle(value: object) -> object:
    """Waits for every output and future in a value. It raises nothing but `Skipped` for them."""
    match value:
        case Output():
            return await settle(value.task)
        case asyncio.Future():
            job = LOOP.jobs.get(value) if isinstance(value, asyncio.Task) else None
            try:
                # Others may wait for it too, so cancelling this waiter must leave it alone.
                return await settle(await asyncio.shield(value))
            except Exception as error:  # noqa: BLE001 (it fails the run)
                raise Skipped(latch(error, (job or LOOP.job()).activity)) from None
        case list() | tuple():
            return [await settle(item) for item in value]
        case dict():
            return {key: await settle(item) for key, item in value.items()}
    return value
