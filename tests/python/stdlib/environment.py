# case: {"environment": {"REGION": "north", "EMPTY": "", "TOKEN": "withheld"},
#   "options": {"grants": {"env": ["REGION", "EMPTY"]}}}
import os
import platform
import sys
from unittest import mock

from fixtures.probe import show

show("set", lambda: (os.environ["REGION"], os.getenv("EMPTY"), os.environ.get("UNSET", "a default")))
show("unset", lambda: os.environ["UNSET"])
show("contains", lambda: [name in os.environ for name in ("REGION", "TOKEN", "UNSET")])
show("not text", lambda: os.environ.update(SIZE=3))
show("expanded", lambda: (os.path.expandvars("$REGION/${UNSET}"), os.path.expanduser("~/notes")))
os.environ.setdefault("ZONE", "b")
del os.environ["EMPTY"]
show("changed", lambda: (os.environ["ZONE"], "EMPTY" in os.environ))
with mock.patch.dict(os.environ, REGION="south"):
    show("patched", lambda: os.environ["REGION"])
show("restored", lambda: os.environ["REGION"])
show("platform", lambda: (sys.platform, os.name, platform.system(), platform.machine(), os.getuid()))
show("interpreter", lambda: (sys.executable, sys.prefix, sys.getfilesystemencoding(), sys.byteorder))
