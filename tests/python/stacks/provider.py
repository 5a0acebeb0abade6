"""The SDK of the provider `test`, which the mock engine has too."""

import pulumi


class Echo(pulumi.CustomResource):
    """Its outputs are its inputs."""

    def __init__(self, name, value=None, **options):
        super().__init__("test:index:Echo", name, {"value": value}, pulumi.ResourceOptions(**options))


class Gen(pulumi.CustomResource):
    """Its outputs are unknown until it is created."""

    def __init__(self, name):
        super().__init__("test:index:Gen", name, {"value": None, "items": None, "password": None})


class Remote(pulumi.ComponentResource):
    """A remote component with one child."""

    def __init__(self, name, value):
        super().__init__("test:index:Remote", name, {"value": value}, remote=True)
