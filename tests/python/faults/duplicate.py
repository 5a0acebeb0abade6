import pulumi

pulumi.Stash("database", input="orders")
again = pulumi.Stash("database", input="customers")
pulumi.Stash("replica", input=again.output)
