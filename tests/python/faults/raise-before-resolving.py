import pulumi

peer, resolve = pulumi.deferred_output()
pulumi.Stash("left", input=peer)
resolve(pulumi.Stash("right", input={}["zone"]).output)
