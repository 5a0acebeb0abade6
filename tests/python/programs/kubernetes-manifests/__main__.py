"""A manifest and a chart, whose components declare their resources inside an `apply`."""

import pulumi
from pulumi_kubernetes import helm, yaml


def keep_inside(manifest, _opts):
    if manifest["kind"] == "Service":
        manifest["spec"]["type"] = "ClusterIP"


cache = yaml.ConfigFile("cache", file="cache.yaml", transformations=[keep_inside])
options = helm.v3.ChartOpts(
    chart="metrics",
    namespace="tools",
    fetch_opts=helm.v3.FetchOpts(repo="https://charts.example.test"),
    values={"interval": "30s"},
    transformations=[keep_inside],
)
metrics = helm.v3.Chart("metrics", options, pulumi.ResourceOptions(depends_on=[cache]))

pulumi.export("cache", cache.get_resource("v1/Service", "cache", "tools").spec.type)
pulumi.export("interval", metrics.get_resource("v1/ConfigMap", "metrics", "tools").data["interval"])
