import pulumi

peer, resolve = pulumi.deferred_output()
left = pulumi.Stash("left", input=peer)
right = pulumi.Stash("right", input=left.output)
resolve(right.output)
