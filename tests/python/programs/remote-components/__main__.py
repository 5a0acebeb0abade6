"""Remote components, their methods, and references to resources."""

import pulumi
import pulumi_random as random
from sdk import Echo, Remote

provider = pulumi.ProviderResource("test", "explicit", {"prefix": "north"})
pet = random.RandomPet("name", length=4)

first = Remote("first", "plain")
hidden = pulumi.Output.secret("pw-4c9e02b7d1")
second = Remote("second", {"pet": pet.id, "hidden": hidden}, pulumi.ResourceOptions(providers=[provider]))

Echo("after-child", first.child.value, pulumi.ResourceOptions(depends_on=[first.child]))
Echo("after-component", second.value, pulumi.ResourceOptions(depends_on=[second], provider=provider))
holder = Echo("holds-a-reference", [pet])

pulumi.export("shouted", first.shout(pet.id).result)
pulumi.export("shouted_secret", second.shout(pulumi.Output.secret("pw-77d0a3e5c2")).result)
pulumi.export("class", holder.value.apply(lambda held: type(held[0]).__name__))
