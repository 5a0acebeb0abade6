"""Structured configuration, which pydantic validates."""

import datetime
import decimal
import ipaddress
from typing import Annotated

import pulumi
import pulumi_aws as aws
from pydantic import BaseModel, ConfigDict, Field, HttpUrl, ValidationError, field_validator


class Queue(BaseModel):
    name: Annotated[str, Field(pattern=r"^[a-z]+$")]
    fifo: bool = False
    retention: datetime.timedelta = datetime.timedelta(days=1)


class Service(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    network: ipaddress.IPv4Network
    health_check: HttpUrl = Field(alias="healthCheck")
    budget: decimal.Decimal
    launch: datetime.datetime
    queues: list[Queue]

    @field_validator("name")
    @classmethod
    def in_lower_case(cls, name):
        return name.lower()


service = Service.model_validate(pulumi.Config().require_object("service"))
for queue in service.queues:
    seconds = int(queue.retention.total_seconds())
    aws.sqs.Queue(f"{service.name}-{queue.name}", fifo_queue=queue.fifo, message_retention_seconds=seconds)
aws.ssm.Parameter("settings", type="String", value=service.model_dump_json(by_alias=True))

try:
    Queue(name="Not Valid", fifo="perhaps")
except ValidationError as error:
    pulumi.export("problems", [(problem["loc"], problem["type"]) for problem in error.errors()])
