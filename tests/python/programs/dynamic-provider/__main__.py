"""A dynamic provider in a module of its own. Its pickle is an input of each resource."""

import pulumi
from flags import Flag

token = pulumi.Config().require_secret("token")
checkout = Flag("checkout", "new-checkout", token)
pulumi.export("flag", Flag("banner", checkout.id, token).id)
