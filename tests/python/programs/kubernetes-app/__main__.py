"""A deployment with its service, in typed arguments and in dictionaries."""

import pulumi
import pulumi_kubernetes as k8s
from pulumi_kubernetes.apps.v1 import Deployment, DeploymentSpecArgs
from pulumi_kubernetes.core.v1 import ContainerArgs, Namespace, PodSpecArgs, PodTemplateSpecArgs, Secret, Service
from pulumi_kubernetes.meta.v1 import LabelSelectorArgs, ObjectMetaArgs

config = pulumi.Config()
labels = {"app.kubernetes.io/name": "shop", "cost_centre": "retail"}
cluster = pulumi.ResourceOptions(provider=k8s.Provider("cluster", context="staging", enable_server_side_apply=True))

namespace = Namespace("shop", opts=cluster)
metadata = ObjectMetaArgs(namespace=namespace.metadata.name, labels=labels)
token = Secret("token", metadata=metadata, string_data={"api_token": config.require_secret("token")}, opts=cluster)

container = ContainerArgs(
    name="shop",
    image="registry.example.test/shop:1.4",
    ports=[k8s.core.v1.ContainerPortArgs(container_port=8080)],
    env_from=[{"secret_ref": {"name": token.metadata.name}}],
)
spec = DeploymentSpecArgs(
    replicas=config.require_int("replicas"),
    selector=LabelSelectorArgs(match_labels=labels),
    template=PodTemplateSpecArgs(metadata=ObjectMetaArgs(labels=labels), spec=PodSpecArgs(containers=[container])),
)
deployment = Deployment("shop", metadata=metadata, spec=spec, opts=cluster)
port = deployment.spec.template.spec.containers[0].ports[0].container_port
service = Service("shop", metadata=metadata, spec={"selector": labels, "ports": [{"port": port}]}, opts=cluster)
k8s.apiextensions.CustomResource(
    "certificate", api_version="cert-manager.io/v1", kind="Certificate", spec={"dnsNames": ["shop.test"]}, opts=cluster
)

pulumi.export("service", service.metadata.name)
