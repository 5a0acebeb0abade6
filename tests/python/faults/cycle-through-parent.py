import pulumi


class Site(pulumi.ComponentResource):
    def __init__(self, name, origin):
        super().__init__("acme:web:Site", name, {"origin": origin})
        self.bucket = pulumi.Stash("bucket", input="pages", opts=pulumi.ResourceOptions(parent=self))


origin, resolve = pulumi.deferred_output()
site = Site("www", origin)
resolve(site.bucket.output)
