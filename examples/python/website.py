import hashlib

import pulumi


class Site(pulumi.ComponentResource):
    """A site's settings. A Stash needs no cloud, and stands here for a bucket or a DNS record."""

    def __init__(
        self,
        name: str,
        domain: pulumi.Input[str],
        page: str,
        token: pulumi.Input[str],
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        super().__init__("example:index:Site", name, None, opts)
        child = pulumi.ResourceOptions(parent=self)

        etag = hashlib.sha256(page.encode()).hexdigest()[:12]
        stored_page = pulumi.Stash(f"{name}-page", input={"text": page, "etag": etag}, opts=child)
        after_page = child.merge(pulumi.ResourceOptions(depends_on=[stored_page]))
        host = pulumi.Stash(f"{name}-host", input=pulumi.Output.concat(name, ".", domain), opts=after_page)
        stored_token = pulumi.Stash(f"{name}-token", input=token, opts=child)

        self.url = host.input.apply(lambda host: f"https://{host}/")
        self.authorization = pulumi.Output.concat("Bearer ", stored_token.input)
        self.register_outputs({"url": self.url})
