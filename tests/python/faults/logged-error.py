import pulumi

if pulumi.Config().get("region") is None:
    pulumi.log.error("set the region first")
else:
    pulumi.Stash("database", input="orders")
