import pulumi


def qualified(name):
    return f"{pulumi.get_stack()}-{name}"
