"""Secrets from the configuration, from a provider and from the program."""

import base64
import urllib.parse

import pulumi
import pulumi_aws as aws
import pulumi_random as random

config = pulumi.Config()
password = config.require_secret("password")
generated = random.RandomPassword("admin", length=20).result

database = aws.rds.Instance("main", instance_class="db.t4g.small", username=config.require("user"), password=password)
url = pulumi.Output.all(password, database.address).apply(
    lambda parts: f"db://{urllib.parse.quote(parts[0])}@{parts[1]}"
)
values = {
    "url": url,
    "admin": generated.apply(lambda text: base64.b64encode(text.encode()).decode()),
    "pin": config.require_secret_int("pin").apply(str),
    "smtp": config.require_secret_object("smtp")["key"],
    "fallback": config.get_secret("absent") or pulumi.Output.secret("tk-3f0a66d2b8"),
}
for name, value in values.items():
    aws.ssm.Parameter(name, type=aws.ssm.ParameterType.SECURE_STRING, value=value)

pulumi.export("url", url)
pulumi.export("length", pulumi.Output.unsecret(password.apply(len)))
pulumi.export("odd_length", pulumi.Output.unsecret(password.apply(lambda _: "\ud800")).apply(len))
pulumi.export("is_secret", url.is_secret())
