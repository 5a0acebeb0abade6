"""A Cloud Run service with its database."""

import pulumi
import pulumi_gcp as gcp
import pulumi_random as random
from pulumi_gcp import compute

region = gcp.config.region
address = compute.address.Address("egress", region=region)
password = random.RandomPassword("database", length=24)
database = gcp.sql.DatabaseInstance(
    "main",
    database_version="POSTGRES_16",
    settings={"tier": "db-f1-micro", "ip_configuration": {"ipv4_enabled": False}},
)
user = gcp.sql.User("app", instance=database.name, password=password.result)

url = pulumi.Output.format(
    "postgres://{user}:{0}@/app?host={1}", password.result, database.connection_name, user=user.name
)
container = gcp.cloudrunv2.ServiceTemplateContainerArgs(
    image="registry.example.test/app", envs=[{"name": "DB", "value": url}]
)
service = gcp.cloudrunv2.Service(
    "app", location=region, template=gcp.cloudrunv2.ServiceTemplateArgs(containers=[container])
)
number = gcp.organizations.get_project().number
gcp.cloudrunv2.ServiceIamMember(
    "invoker", name=service.name, role="roles/run.invoker", member=f"serviceAccount:{number}"
)

pulumi.export("url", service.uri)
pulumi.export("egress", address.name)
