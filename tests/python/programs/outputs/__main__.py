"""Each way to combine outputs, and values of each type that the wire carries."""

import asyncio
import collections
import enum

import pulumi
import pulumi_random as random
from pulumi import Output


class Echo(pulumi.CustomResource):
    def __init__(self, name, value):
        super().__init__("test:index:Echo", name, {"value": value})


class Tier(str, enum.Enum):
    HOT = "hot"


async def slowly(value):
    await asyncio.sleep(0.005)
    return value


pet = random.RandomPet("pet")
Echo("scalars", [0, -1, 2**53, 0.1, 1e300, True, None, "", "naïve 🙂", Tier.HOT, sum([0.1] * 10)])
Echo("containers", {"tuple": (1, 2), "ordered": collections.OrderedDict(b=1, a=2), "empty": [{}, []], "absent": None})
nested = Echo("nested", {"zones": [{"name": pet.id}], "late": slowly(pet.id)})
Echo("lifted", nested.value["zones"][0]["name"])
Echo("joined", Output.all(pet.id, 1).apply(lambda pair: f"{pair[0]}/{pair[1]}"))
Echo("named", Output.all(name=pet.id, size=3).apply(lambda values: sorted(values.items())))
Echo("flattened", pet.id.apply(lambda name: Echo("inner", name).value))
Echo("awaited", pet.id.apply(slowly))
Echo("round-trip", Output.json_loads(Output.json_dumps({"pet": pet.id, "ratio": 0.5}, indent=2)))

pulumi.export("formatted", Output.format("{0:>12}|{size:03d}", pet.id, size=7))
pulumi.export("urn", pulumi.create_urn("pet", "random:index/randomPet:RandomPet"))
pulumi.export("nested", Output.from_input({"list": [pet.id, {"deep": nested.value}]}))
pulumi.log.info(f"{pulumi.get_organization()}/{pulumi.get_project()}/{pulumi.get_stack()}")
pulumi.log.warn("the pet has no owner", pet)
print("preview" if pulumi.runtime.is_dry_run() else "update")
