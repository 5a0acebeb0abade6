"""A network with a subnet in each zone, and a server in it."""

import ipaddress

import pulumi
import pulumi_aws as aws

config = pulumi.Config()
network = ipaddress.ip_network(config.require("cidr"))
zones = aws.get_availability_zones(state="available").names

vpc = aws.ec2.Vpc("main", cidr_block=str(network), enable_dns_hostnames=True, tags={"stack": pulumi.get_stack()})
gateway = aws.ec2.InternetGateway("main", vpc_id=vpc.id)
routes = aws.ec2.RouteTable(
    "public", vpc_id=vpc.id, routes=[aws.ec2.RouteTableRouteArgs(cidr_block="0.0.0.0/0", gateway_id=gateway.id)]
)

subnets = []
for zone, block in zip(zones, network.subnets(new_prefix=20)):
    subnet = aws.ec2.Subnet(zone, vpc_id=vpc.id, availability_zone=zone, cidr_block=str(block))
    aws.ec2.RouteTableAssociation(zone, subnet_id=subnet.id, route_table_id=routes.id)
    subnets.append(subnet)

ingress = [
    {"protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": ["0.0.0.0/0"]}
    for port in config.require_object("ports")
]
group = aws.ec2.SecurityGroup("web", vpc_id=vpc.id, ingress=ingress)
image = aws.ec2.get_ami(
    most_recent=True, owners=["amazon"], filters=[aws.ec2.GetAmiFilterArgs(name="name", values=["al2023-*"])]
)
server = aws.ec2.Instance(
    "web",
    ami=image.id,
    instance_type=aws.ec2.InstanceType.T3_MICRO,
    subnet_id=subnets[0].id,
    vpc_security_group_ids=[group.id],
    root_block_device=aws.ec2.InstanceRootBlockDeviceArgs(volume_size=20, encrypted=True),
    tags={"size": f"{aws.ec2.InstanceType.T3_MICRO}", "region": aws.config.region},
)

pulumi.export("subnets", [subnet.id for subnet in subnets])
pulumi.export("volume", server.root_block_device.volume_size)
pulumi.export("ports", group.ingress.apply(lambda rules: [rule.from_port for rule in rules]))
