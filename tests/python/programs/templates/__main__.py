"""Servers from a YAML file, with user data from Jinja2's templates."""

import base64
import functools
import gzip

import jinja2
import pulumi
import pulumi_aws as aws
import yaml

with open("fleet.yaml", encoding="utf-8") as file:
    fleet = yaml.load(file, Loader=yaml.CSafeLoader)
templates = jinja2.Environment(loader=jinja2.FileSystemLoader("templates"), trim_blocks=True)
bucket = aws.s3.Bucket("artifacts")


def user_data(server, bucket_name):
    text = templates.get_template("server.j2").render(server, bucket=bucket_name)
    return base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()


for server in fleet["servers"]:
    data = bucket.bucket.apply(functools.partial(user_data, server))
    aws.ec2.Instance(server["name"], ami="ami-0c1d", instance_type=server["size"], user_data_base64=data)

pulumi.export("fleet", yaml.safe_dump(fleet["servers"], allow_unicode=True))
