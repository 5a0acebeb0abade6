# case: {"options": {"grants": {"write": ["."]}}}
import filecmp
import glob
import os
import shutil
import sqlite3
import stat
import tarfile
import tempfile
import zipfile
from pathlib import Path

from fixtures.probe import show


def mode(path):
    return stat.filemode(os.stat(path).st_mode)


os.makedirs("tree/bin", exist_ok=True)
Path("tree/notes.txt").write_text("naïve\r\nline\n")
Path("tree/bin/run").write_bytes(b"#!/bin/sh\n")
os.chmod("tree/bin/run", 0o755)
show("text", lambda: Path("tree/notes.txt").read_text().splitlines())
show("modes", lambda: [mode("tree"), mode("tree/notes.txt"), mode("tree/bin/run"), os.access("tree/bin/run", os.X_OK)])
show("walk", lambda: [(folder, sorted(files)) for folder, _, files in os.walk("tree")])
show("glob", lambda: (sorted(glob.glob("tree/**", recursive=True)), sorted(map(str, Path("tree").rglob("*.txt")))))
show("scan", lambda: sorted((it.name, it.is_dir(), it.stat().st_mode) for it in os.scandir("tree")))
show("resolve", lambda: (Path("tree/bin/../notes.txt").resolve(), os.path.realpath("tree"), Path.cwd(), Path.home()))
show("absent", lambda: open("tree/absent"))
show("folder", lambda: open("tree"))
show("exists", lambda: os.mkdir("tree"))
show("not empty", lambda: os.rmdir("tree"))

shutil.copytree("tree", "copy")
show("copy", lambda: (mode("copy/bin/run"), filecmp.cmp("tree/notes.txt", "copy/notes.txt", shallow=False)))
shutil.move("copy/notes.txt", "copy/bin")
show(
    "zip",
    lambda: sorted(
        (it.filename, it.external_attr, it.CRC)
        for it in zipfile.ZipFile(shutil.make_archive("made", "zip", "copy")).infolist()
    ),
)
with tarfile.open("made.tgz", "w:gz") as archive:
    archive.add("copy")
show("tar", lambda: [(it.name, it.mode, it.size, it.uid) for it in tarfile.open("made.tgz")])
shutil.rmtree("copy")
show("removed", lambda: os.path.exists("copy"))

with tempfile.NamedTemporaryFile("w+", suffix=".json") as file:
    file.write("{}")
    file.flush()
    show("temporary", lambda: (Path(file.name).read_text(), mode(file.name)))
with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as unnamed:
    show("temporary folder", lambda: (mode(folder), unnamed.write(b"abc"), unnamed.seek(1), unnamed.read()))
with open(os.devnull, "w") as nowhere:
    show("null", lambda: nowhere.write("lost"))

os.chdir("tree")
show("moved", lambda: (os.getcwd(), sorted(os.listdir())))
with sqlite3.connect("inventory.db") as database:
    database.execute("create table hosts as select 'web' as name")
show("sqlite", lambda: sqlite3.connect("inventory.db").execute("select * from hosts").fetchall())
