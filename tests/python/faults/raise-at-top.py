import pulumi


def region():
    return pulumi.Config().require("region")


def deploy():
    pulumi.Stash("database", input=region())


pulumi.Stash("first", input=1)
deploy()
