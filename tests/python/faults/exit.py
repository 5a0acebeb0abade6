import sys

import pulumi

if not pulumi.Config().get("enabled"):
    sys.exit(0)
pulumi.Stash("database", input="orders")
