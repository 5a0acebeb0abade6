# case: {"options": {"grants": {"commands": ["*"]}}}
"""Takes an input of every kind that differs from run to run, and blocks in each way."""

import os
import random
import subprocess
import tempfile
import time
import urllib.request
import uuid

import pulumi
from provider import Echo


def add_owner(args):
    owner = pulumi.runtime.invoke("test:index:echo", {"owner": str(uuid.uuid4())}).value["owner"]
    return pulumi.ResourceTransformResult({**args.props, "owner": owner}, args.opts)


# Room for a new line.
made = subprocess.check_output("touch ran; echo $$", shell=True, text=True).strip()
status = urllib.request.urlopen(f"{os.environ['ECHO_URL']}/redirect/302/body").status
with tempfile.NamedTemporaryFile("w", delete=False) as generated:
    generated.write(made)
inputs = [made, os.path.getsize("provider.py"), status, random.random(), time.time(), *{"a", "set", "of", "words"}]
print("inputs:", *inputs)

value = {"size": "small", "inputs": inputs, "file": pulumi.FileAsset(generated.name)}
site = Echo("site", value, transforms=[add_owner])
after = [Echo(f"after-{number}", site.value, depends_on=[site]) for number in range(3)]
Echo("last", [it.id for it in after])
pulumi.export("size", site.value.apply(lambda it: pulumi.runtime.invoke("test:index:echo", it).value["size"]))
