import pulumi

address, resolve = pulumi.deferred_output()
pulumi.Stash("record", input=address.apply(str.upper))
