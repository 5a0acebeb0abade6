"""A small service on AWS. `resources` is 1 for its bucket alone. Above ten, queues make up the number."""

import json

import pulumi
import pulumi_aws as aws

TAGS = {"release": "EDITED", "stack": pulumi.get_stack()}


def declare_worker(receipts: aws.s3.Bucket) -> None:
    network = aws.ec2.Vpc("network", cidr_block="10.0.0.0/16", tags=TAGS)
    subnets = [
        aws.ec2.Subnet(zone, vpc_id=network.id, cidr_block=f"10.0.{index}.0/24", availability_zone=zone, tags=TAGS)
        for index, zone in enumerate(["eu-west-1a", "eu-west-1b"])
    ]
    egress = aws.ec2.SecurityGroupEgressArgs(protocol="tcp", from_port=443, to_port=443, cidr_blocks=["0.0.0.0/0"])
    firewall = aws.ec2.SecurityGroup("firewall", vpc_id=network.id, egress=[egress])

    attributes = [{"name": "id", "type": "S"}]
    orders = aws.dynamodb.Table("orders", hash_key="id", attributes=attributes, billing_mode="PAY_PER_REQUEST")
    inbox = aws.sqs.Queue("inbox", visibility_timeout_seconds=60, tags=TAGS)

    trust = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "lambda.amazonaws.com"}}
    role = aws.iam.Role("worker", assume_role_policy=json.dumps({"Statement": [trust]}))
    access = {"Effect": "Allow", "Action": "*", "Resource": [receipts.arn, orders.arn, inbox.arn]}
    aws.iam.RolePolicy("worker", role=role.id, policy=pulumi.Output.json_dumps({"Statement": [access]}))
    worker = aws.lambda_.Function(
        "worker",
        role=role.arn,
        runtime="python3.12",
        handler="index.handler",
        code=pulumi.AssetArchive({"index.py": pulumi.StringAsset("def handler(event, context): pass")}),
        vpc_config={"subnet_ids": [subnet.id for subnet in subnets], "security_group_ids": [firewall.id]},
    )
    pulumi.export("worker", worker.arn)


resources = pulumi.Config().require_int("resources")
bucket = aws.s3.Bucket("receipts", tags=TAGS)
pulumi.export("bucket", bucket.id)
if resources > 1:
    declare_worker(bucket)
for index in range(resources - 10):
    aws.sqs.Queue(f"queue-{index}", delay_seconds=index % 60, tags=TAGS)
