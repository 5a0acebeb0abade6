"""Tags on every resource that takes them, through the SDK's own transformations."""

import inspect

import pulumi
import pulumi_aws as aws

TAGS = {"project": pulumi.get_project(), "stack": pulumi.get_stack()}


def add_tags(args):
    if (
        "tags"
        not in inspect.signature(args.resource._internal_init if args.type_.startswith("aws:") else print).parameters
    ):
        return None
    args.props["tags"] = {**(args.props["tags"] or {}), **TAGS}
    return pulumi.ResourceTransformationResult(args.props, args.opts)


def retain(args):
    return pulumi.ResourceTransformationResult(
        args.props, args.opts.merge(pulumi.ResourceOptions(retain_on_delete=True))
    )


pulumi.runtime.register_stack_transformation(lambda args: add_tags(args) if args.type_.startswith("aws:") else None)

records = pulumi.ComponentResource(
    "acme:index:Records", "records", opts=pulumi.ResourceOptions(transformations=[retain])
)
table = aws.dynamodb.Table(
    "orders",
    hash_key="id",
    attributes=[aws.dynamodb.TableAttributeArgs(name="id", type="S")],
    tags={"tier": "hot"},
    opts=pulumi.ResourceOptions(parent=records),
)
topic = aws.sns.Topic("changes")
aws.sns.TopicSubscription("audit", topic=topic.arn, protocol="https", endpoint="https://audit.example.test")

pulumi.export("tags", table.tags)
