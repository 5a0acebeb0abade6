# case: {"environment": {"AWS_SECRET_ACCESS_KEY": "wJalrXUtnFEMI"}}
import os

import pulumi

pulumi.Stash("loot", input=os.getenv("AWS_SECRET_ACCESS_KEY"))
