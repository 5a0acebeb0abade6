"""Counts the shop's orders."""

import os

import boto3


def count_orders(_event: object, _context: object) -> dict[str, int]:
    table = boto3.resource("dynamodb").Table(os.environ["TABLE"])
    return {"orders": table.item_count}
