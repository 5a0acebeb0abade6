from __future__ import annotations

import json
from dataclasses import dataclass, field

import pulumi
from pulumi_aws import iam, lambda_, sqs


@dataclass(frozen=True)
class WorkerArgs:
    code: pulumi.Archive
    retries: int = 3
    variables: dict[str, pulumi.Input[str]] = field(default_factory=dict)


class QueueWorker(pulumi.ComponentResource):
    def __init__(self, name: str, args: WorkerArgs, opts: pulumi.ResourceOptions | None = None):
        super().__init__("acme:jobs:QueueWorker", name, None, opts)
        child = pulumi.ResourceOptions(parent=self)
        dead = sqs.Queue(f"{name}-dead", opts=child)
        redrive = dead.arn.apply(lambda arn: json.dumps({"deadLetterTargetArn": arn, "maxReceiveCount": args.retries}))
        self.queue = sqs.Queue(name, redrive_policy=redrive, opts=child)
        role = iam.Role(name, assume_role_policy=json.dumps({"Statement": []}), opts=child)
        function = lambda_.Function(
            name,
            code=args.code,
            role=role.arn,
            handler="resize.handle",
            runtime=lambda_.Runtime.PYTHON3D12,
            environment=lambda_.FunctionEnvironmentArgs(variables={"queue_url": self.queue.url, **args.variables}),
            opts=child,
        )
        lambda_.EventSourceMapping(name, event_source_arn=self.queue.arn, function_name=function.name, opts=child)
        self.register_outputs({"url": self.queue.url})
