import pulumi


def audit(args):
    raise PermissionError("the change is not approved")


hooks = pulumi.ResourceHookBinding(before_create=[pulumi.ResourceHook("audit", audit)])
pulumi.Stash("database", input="orders", opts=pulumi.ResourceOptions(hooks=hooks))
