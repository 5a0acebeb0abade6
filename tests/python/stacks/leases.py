from pulumi import dynamic


class Leases(dynamic.ResourceProvider):
    def __init__(self, region):
        self.region = region

    def create(self, props):
        return dynamic.CreateResult(f"lease-in-{self.region}", props)


class Lease(dynamic.Resource):
    pass
