"""Each way for an unknown to come near an `apply`, which prints what it gets."""

import pulumi
from provider import Echo, Gen, Remote

gen = Gen("gen")
outputs = {
    "known": Echo("known", "plain").value,
    "direct": gen.value,
    "id": gen.id,
    "secret": gen.password,
    "all": pulumi.Output.all(1, gen.value),
    "formatted": pulumi.Output.format("x-{}", gen.value),
    "json": pulumi.Output.json_dumps({"value": gen.value}),
    "echoed": Echo("echo", {"nested": [gen.value]}).value,
    "remote": Remote("remote", gen.value).value,
    "invoked": pulumi.runtime.invoke_output("test:index:echo", {"value": gen.value}),
}
for name, output in outputs.items():
    output.apply(lambda value, name=name: print(name, repr(value)))
