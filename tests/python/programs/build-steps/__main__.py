"""A program that builds what it deploys."""

import hashlib
import os
import pathlib
import subprocess
import tempfile
import zipfile

import pulumi
import pulumi_aws as aws

release = os.environ["RELEASE"]
ordered = subprocess.run(["sort", "main.txt"], cwd="src", capture_output=True, text=True, check=True).stdout
channel = subprocess.check_output("printenv CHANNEL", shell=True, env={**os.environ, "CHANNEL": "stable"}).decode()

with tempfile.TemporaryDirectory() as staging:
    built = pathlib.Path(staging, "main.txt")
    built.write_text(f"{release} {channel}{ordered}")
    built.chmod(0o755)
    with zipfile.ZipFile("dist/app.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        entry = zipfile.ZipInfo.from_file(built, "main.txt")
        entry.date_time = (2020, 1, 1, 0, 0, 0)
        archive.writestr(entry, built.read_bytes(), zipfile.ZIP_DEFLATED)

digest = hashlib.sha256(pathlib.Path("dist/app.zip").read_bytes()).hexdigest()
aws.s3.BucketObject("app", bucket="releases", key=f"{release}/{digest}.zip", source=pulumi.FileAsset("dist/app.zip"))
