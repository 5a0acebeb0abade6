import pulumi


def require_owner(args):
    raise ValueError(f"{args.name} has no owner")


pulumi.runtime.register_resource_transform(require_owner)
pulumi.Stash("database", input="orders")
