"""Resources, outputs, unknowns and asyncio tasks. `wardian/` is a small language layer, and no SDK.

    pip install -r requirements.txt
    componentize-py -d ../../wit -w program componentize app -o app.wasm
    pulumi up

`pulumi config set mistake forgets` shows a leak report. The other mistakes are `hangs`, `raises` and `maps`.
"""

import asyncio

from wardian import Program, Resource, config, export, secret

STASH = "pulumi:index:Stash"


async def main() -> None:
    audience = Resource(STASH, "audience", input=config("name") or "world")
    Resource(STASH, "token", input={"value": secret("open-sesame")})
    export("greeting", audience["input"].map(lambda name: f"Hello, {name}!"))

    address = asyncio.get_running_loop().create_future()
    server = Resource(STASH, "server", input=address)
    export("address", server["input"])

    await asyncio.gather(allocate(address), announce(audience))


async def allocate(address: asyncio.Future[str]) -> None:
    await asyncio.sleep(0.01)
    match config("mistake"):
        case "forgets":
            return
        case "raises":
            raise LookupError("no address is free")
    address.set_result("10.0.0.1")


async def announce(audience: Resource) -> None:
    if config("mistake") == "hangs":
        await asyncio.Event().wait()
    if config("mistake") == "maps":
        audience["input"].map(lambda name: Resource(STASH, "note", input=name))
    # A first preview does not know this, so it skips the rest and says so.
    identity = await audience.id
    Resource(STASH, "announcement", input=f"{len(identity)} characters")


class Reactor(Program):
    entry = staticmethod(main)
