import pulumi

found = pulumi.runtime.invoke("test:index:fail", {})
pulumi.Stash("image", input=found.value)
