"""Asks moto what an account has, or changes it behind a stack's back. The environment says where moto is."""

import json
import sys

import boto3


def tags(listed):
    return {tag["Key"]: tag["Value"] for tag in listed}


def network():
    ec2 = boto3.client("ec2")
    vpcs = [vpc for vpc in ec2.describe_vpcs()["Vpcs"] if not vpc["IsDefault"]]
    subnets = [subnet for subnet in ec2.describe_subnets()["Subnets"] if subnet["CidrBlock"].startswith("10.")]
    return {
        "vpcs": [tags(vpc.get("Tags", [])) for vpc in vpcs],
        "subnets": {subnet["CidrBlock"]: subnet["AvailabilityZone"] for subnet in subnets},
        "gateways": len(ec2.describe_internet_gateways()["InternetGateways"]),
    }


def sites():
    s3 = boto3.client("s3")
    found = []
    for bucket in s3.list_buckets()["Buckets"]:
        name = bucket["Name"]
        keys = [item["Key"] for item in s3.list_objects_v2(Bucket=name).get("Contents", [])]
        files = {key: s3.get_object(Bucket=name, Key=key)["Body"].read().decode() for key in keys}
        found.append({"name": name, "files": files, "policy": json.loads(s3.get_bucket_policy(Bucket=name)["Policy"])})
    return found


def tables():
    dynamodb = boto3.client("dynamodb")
    return [
        dynamodb.describe_table(TableName=name)["Table"]["TableArn"] for name in dynamodb.list_tables()["TableNames"]
    ]


def policies():
    iam = boto3.client("iam")
    found = []
    for role in iam.list_roles()["Roles"]:
        for name in iam.list_role_policies(RoleName=role["RoleName"])["PolicyNames"]:
            found.append(iam.get_role_policy(RoleName=role["RoleName"], PolicyName=name)["PolicyDocument"])
    return found


def inventory():
    functions = boto3.client("lambda").list_functions()["Functions"]
    return {
        **network(),
        "sites": sites(),
        "tables": tables(),
        "roles": len(boto3.client("iam").list_roles()["Roles"]),
        "policies": policies(),
        "functions": [{"code": it["CodeSha256"], "variables": it["Environment"]["Variables"]} for it in functions],
        "retention": [
            group.get("retentionInDays") for group in boto3.client("logs").describe_log_groups()["logGroups"]
        ],
        "rules": len(boto3.client("events").list_rules()["Rules"]),
    }


def tamper():
    logs = boto3.client("logs")
    [group] = logs.describe_log_groups()["logGroups"]
    logs.put_retention_policy(logGroupName=group["logGroupName"], retentionInDays=1)
    [site] = sites()
    boto3.client("s3").delete_object(Bucket=site["name"], Key="error.html")


print(json.dumps({"inventory": inventory, "tamper": tamper}[sys.argv[1]]()))
