import pulumi

region, resolve = pulumi.deferred_output()
found = pulumi.runtime.invoke("test:index:lookUp", {"region": region})
resolve(pulumi.Stash("region", input="north").output)
