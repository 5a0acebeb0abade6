import pulumi

settings = pulumi.Stash("settings", input={"host": "db"}).output
port = settings["port"]
pulumi.Stash("listener", input=port)
