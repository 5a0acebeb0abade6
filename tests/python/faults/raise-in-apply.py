import json

import pulumi


def port_of(text):
    return json.loads(text)["port"]


settings = pulumi.Stash("settings", input="{}")
port = settings.output.apply(lambda text: port_of(text))
pulumi.Stash("listener", input=port)
pulumi.export("url", pulumi.Output.format("http://localhost:{}", port))
