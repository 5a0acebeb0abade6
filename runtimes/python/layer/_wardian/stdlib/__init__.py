"""What the standard library needs in order to work in the sandbox as it does natively."""

from ..modules import hooks
from . import environment, files, hashes, http, local_time, patterns, ssl, subprocess, system, versions


def install() -> None:
    for subject in (environment, files, system, subprocess, local_time, versions, hashes, patterns):
        subject.install()
    hooks.replacements["ssl"] = ssl.fill
    hooks.after_import("http.client", http.patch_client)
    hooks.after_import("urllib.request", http.patch_urllib)
    hooks.after_import("urllib3.util.connection", http.patch_urllib3)
    hooks.after_import("httpcore._backends.sync", http.patch_httpcore)
