import pulumi

from website import Site

config = pulumi.Config()
domain = config.require("domain")
names = config.get_object("sites") or ["shop", "blog"]
token = config.get_secret("token") or pulumi.Output.secret("change me")

sites = [Site(name, domain=domain, token=token, page=f"<h1>Welcome to the {name}</h1>") for name in names]

pulumi.export("urls", [site.url for site in sites])
pulumi.export("authorization", sites[0].authorization)
