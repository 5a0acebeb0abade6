import pathlib

accounts = pathlib.Path("/etc/passwd").read_text()
