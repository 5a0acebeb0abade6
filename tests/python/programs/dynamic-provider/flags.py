from pulumi import dynamic


class FlagProvider(dynamic.ResourceProvider):
    def __init__(self, endpoint):
        self.endpoint = endpoint

    def create(self, props):
        return dynamic.CreateResult(f"{self.endpoint}/{props['key']}", props)


class Flag(dynamic.Resource, module="flags", name="Flag"):
    def __init__(self, name, key, token):
        super().__init__(FlagProvider("https://flags.example.test"), name, {"key": key, "token": token})
