"""Roles in two regions, with policies from plain invokes, inside an `apply` too."""

import pulumi
import pulumi_aws as aws
from pulumi_aws.iam import GetPolicyDocumentStatementArgs as Statement
from pulumi_aws.iam.role import Role

account = aws.get_caller_identity().account_id

for region in ("eu-west-1", "us-east-2"):
    provider = aws.Provider(region, region=region, default_tags={"tags": {"team": "storage"}})
    there = pulumi.ResourceOptions(provider=provider)
    principal = aws.iam.GetPolicyDocumentStatementPrincipalArgs(type="AWS", identifiers=[account])
    trust = aws.iam.get_policy_document(statements=[Statement(actions=["sts:AssumeRole"], principals=[principal])])
    role = Role(region, assume_role_policy=trust.json, opts=there)
    logs = aws.s3.Bucket(f"logs-{region}", opts=there)

    reading = logs.arn.apply(
        lambda arn: aws.iam.get_policy_document(statements=[{"actions": ["s3:Get*"], "resources": [arn]}]).json
    )
    writing = aws.iam.get_policy_document_output(statements=[{"actions": ["s3:Put*"], "resources": [logs.arn]}])
    aws.iam.RolePolicy(f"read-{region}", role=role.id, policy=reading, opts=there)
    aws.iam.RolePolicy(f"write-{region}", role=role.id, policy=writing.json, opts=there)
    aws.iam.RolePolicyAttachment(region, role=role.name, policy_arn=aws.iam.ManagedPolicy.READ_ONLY_ACCESS, opts=there)
    pulumi.export(region, aws.get_region_output(opts=pulumi.InvokeOptions(provider=provider)).name)
