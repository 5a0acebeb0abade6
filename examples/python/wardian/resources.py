"""Resources, the stack's outputs and its configuration."""

import asyncio
from collections.abc import Callable
from typing import Any

from wit_world.imports import resources, run
from wit_world.imports import types as wit

from . import sites
from .loop import LOOP, Job, declaration, latch
from .outputs import Output, secret, settle
from .values import Marked, Marks, Unknown, encode


class Resource:
    """A custom resource. Its inputs may have outputs and futures in them, at any depth."""

    def __init__(self, token: str, name: str, /, **inputs: object) -> None:
        draft = resources.declare_resource(wit.ResourceKind.CUSTOM, token, name, declaration())
        self.entity = draft.id()
        self.reply = LOOP.replies[self.entity] = LOOP.create_future()
        submit(
            draft, {f"input `{key}`": value for key, value in inputs.items()}, lambda values: dict(zip(inputs, values))
        )

    @property
    def id(self) -> Output:
        return self.pick("id", lambda reply: reply["id"])

    def __getitem__(self, name: str) -> Output:
        return self.pick(name, lambda reply: reply["outputs"].get(name, reply["others"]))

    def pick(self, name: str, choose: Callable[[Any], object]) -> Output:
        async def compute() -> object:
            value = choose(await asyncio.shield(self.reply))
            if isinstance(value, Unknown):
                value = Unknown(wit.UnknownSource(self.entity, name))
            return Marked(value, Marks(depends=frozenset([self.entity])))

        return Output(compute)


def export(name: str, value: object) -> None:
    submit(resources.declare_export(name, declaration()), {"its value": value}, lambda values: values[0])


def config(key: str) -> str | Marked | None:
    """A secret one can only be passed on."""
    setting = run.config(f"{run.current_deployment().project}:{key}")
    if setting is None:
        return None
    return secret(setting.text) if setting.secret else setting.text


def submit(draft: resources.Draft, parts: dict[str, object], assemble: Callable[[list[object]], object]) -> None:
    """Submits the draft once its parts have settled. Each has the label by which a report would name it."""
    entity = draft.id()
    job = Job(wit.Activity(wit.TaskKind.RELAY, sites.caller()), submits=entity)

    async def work() -> None:
        try:
            values = []
            for job.label, part in parts.items():
                values.append(await settle(part))
            inputs = encode(assemble(values))
        except BaseException as error:  # noqa: BLE001 (it fails the run)
            gap = latch(error, job.activity)
            resources.withdraw(draft, gap)
            LOOP.skip(entity, gap)
        else:
            resources.submit(draft, inputs, encode({}))

    LOOP.start(work(), job)
