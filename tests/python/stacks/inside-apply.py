"""The key `source` names the resource whose output `inner` waits for."""

import pulumi
from provider import Echo, Gen

source = pulumi.Config().get("source") or "first"
first = Gen("first")
generator = first if source == "first" else Gen(source)

Echo("other", source)
generator.value.apply(lambda value: Echo("inner", value))
