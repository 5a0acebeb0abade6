"""Each way to read another stack's outputs."""

import pulumi
import pulumi_aws as aws

network = pulumi.StackReference(f"{pulumi.get_organization()}/network/{pulumi.get_stack()}")
group = aws.ec2.SecurityGroup("app", vpc_id=network.require_output("vpc_id"))
aws.ssm.Parameter("password", type="SecureString", value=network.get_output("database")["password"])


async def attach():
    details = await network.get_output_details("subnets")
    return [aws.ec2.NetworkInterface(name, subnet_id=name, security_groups=[group.id]).id for name in details.value]


pulumi.export("interfaces", attach())
pulumi.export("secret_names", network.secret_output_names)
pulumi.export("absent", network.get_output("absent").apply(lambda value: value or "a default"))
