"""Each resource option that the SDK has, set and unset."""

import inspect

import pulumi
import pulumi_aws as aws


def options(**wanted):
    known = inspect.signature(pulumi.ResourceOptions).parameters
    return pulumi.ResourceOptions(**{name: value for name, value in wanted.items() if name in known})


shared = aws.ec2.Vpc.get("shared", "vpc-0a1b", cidr_block="10.0.0.0/16")
key = aws.kms.Key("data", opts=options(protect=True, retain_on_delete=True))
adopted = aws.s3.Bucket(
    "adopted", bucket="acme-logs", opts=options(import_="acme-logs", ignore_changes=["force_destroy"])
)

guarded = pulumi.ComponentResource("acme:index:Guarded", "guarded", opts=options(protect=True))
aws.sns.Topic("inherits", opts=options(parent=guarded))
aws.sns.Topic(
    "opts-out", opts=options(parent=guarded, protect=False, retain_on_delete=False, delete_before_replace=False)
)

database = aws.rds.Instance(
    "main",
    aws.rds.InstanceArgs(instance_class="db.t4g.small", kms_key_id=key.arn, tags={"cidr": shared.cidr_block}),
    options(
        depends_on=pulumi.Output.from_input([adopted, guarded]),
        delete_before_replace=True,
        replace_on_changes=["kms_key_id"],
        custom_timeouts=pulumi.CustomTimeouts(create="1h", update="90m", delete="30s"),
        additional_secret_outputs=["address"],
        hide_diffs=["tags"],
        version="6.0.0",
    ),
)

follows = options(deleted_with=database, replace_with=[database], replacement_trigger={"schema": 4, "key": key.id})
aws.ssm.Parameter("address", type="String", value=database.address, opts=follows)
aws.ec2.Subnet.get("found-later", database.id)
