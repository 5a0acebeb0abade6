import pulumi

size, resolve = pulumi.deferred_output()
size.apply(lambda count: pulumi.Stash("pool", input=count))
