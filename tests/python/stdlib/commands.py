# case: {"options": {"grants": {"commands": ["*"], "read": ["/usr/bin"]}}}
import os
import shutil
import subprocess
import sys
import tempfile
from subprocess import PIPE, STDOUT, Popen, run

from fixtures.probe import show

BOTH = "echo out; echo err >&2; exit 3"

show("run", lambda: run(["echo", "a b", "$HOME"], capture_output=True))
show("shell", lambda: run(BOTH, shell=True, capture_output=True, text=True))
show("merged", lambda: run(BOTH, shell=True, stdout=PIPE, stderr=STDOUT).stdout)
show("checked", lambda: run(BOTH, shell=True, check=True, capture_output=True))
show("input", lambda: run(["tr", "a-z", "A-Z"], input="naïve\n", capture_output=True, encoding="utf-8").stdout)
show("bytes", lambda: subprocess.check_output("cat", input=bytes(range(256))) == bytes(range(256)))
show("folder", lambda: subprocess.check_output(["pwd"], cwd="fixtures"))
show("no folder", lambda: run(["pwd"], cwd="absent"))
show("only these", lambda: subprocess.check_output(["/usr/bin/env"], env={"ONLY": "this"}))
show("no program", lambda: run(["no-such-program"]))
show("no program in a shell", lambda: run("no-such-program", shell=True, capture_output=True).returncode)
show("signal", lambda: run("kill -TERM $$", shell=True).returncode)
show("timeout", lambda: run(["sleep", "1000"], timeout=0.05))
show("status", lambda: (subprocess.call(["false"]), subprocess.getstatusoutput("echo x; exit 2"), os.system("exit 4")))
show("popen", lambda: os.popen("echo read").read())
show("communicate", lambda: Popen(["sort"], stdin=PIPE, stdout=PIPE, text=True).communicate("b\na\n"))
with Popen(["printf", "b\\na\\n"], stdout=PIPE) as first:
    show("pipeline", lambda: list(Popen(["sort"], stdin=first.stdout, stdout=PIPE).stdout))
with tempfile.TemporaryFile() as file:
    run(["echo", "to a file"], stdout=file)
    file.seek(0)
    show("redirected", file.read)
show("own python", lambda: subprocess.check_output([sys.executable, "-c", "import sys; print(sys.prefix)"]))
show("python on the path", lambda: subprocess.check_output(["python", "-c", "import sys; print(sys.prefix)"]))
show("which", lambda: (shutil.which("sort"), shutil.which("no-such-program")))
run(["echo", "inherited"])
