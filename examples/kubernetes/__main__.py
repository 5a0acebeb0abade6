"""The program of `src/lib.rs`, in Python."""

import pulumi
import pulumi_kubernetes as k8s

config = pulumi.Config()
image = config.get("image") or "nginx:1.29"
replicas = config.get_int("replicas", 1)
annotations = {"pulumi.com/skipAwait": "true" if config.get_bool("skipAwait") else "false"}

deployment = k8s.apps.v1.Deployment(
    "web",
    metadata={"name": "web", "annotations": annotations},
    spec={
        "replicas": replicas,
        "selector": {"match_labels": {"app": "web"}},
        "template": {
            "metadata": {"labels": {"app": "web"}},
            "spec": {
                "containers": [{"name": "web", "image": image, "ports": [{"name": "http", "container_port": 80}]}],
            },
        },
    },
)

service = k8s.core.v1.Service(
    "web",
    metadata={"name": "web", "annotations": annotations},
    spec={
        "type": "ClusterIP",
        "selector": deployment.spec.selector.match_labels,
        "ports": [{"port": 80, "target_port": "http"}],
    },
)

database = k8s.apps.v1.StatefulSet(
    "database",
    metadata={"name": "database", "annotations": annotations},
    spec={
        "service_name": "database",
        "selector": {"match_labels": {"app": "database"}},
        "template": {
            "metadata": {"labels": {"app": "database"}},
            "spec": {
                "containers": [
                    {
                        "name": "database",
                        "image": "valkey/valkey:9",
                        "volume_mounts": [{"name": "data", "mount_path": "/data"}],
                    }
                ],
            },
        },
        "volume_claim_templates": [
            {
                "metadata": {"name": "data"},
                "spec": {"access_modes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
            }
        ],
    },
)

k8s.helm.v4.Chart("banner", chart="./chart", values={"text": f"Welcome to {pulumi.get_stack()}"})

definitions = k8s.yaml.v2.ConfigFile("backups", file="manifests/backups.yaml")
k8s.apiextensions.CustomResource(
    "nightly",
    api_version="example.com/v1",
    kind="Backup",
    metadata={"name": "nightly"},
    spec={"target": database.metadata.name, "schedule": "0 3 * * *"},
    opts=pulumi.ResourceOptions(depends_on=[definitions]),
)

pulumi.export("url", pulumi.Output.format("http://{}", service.metadata.name))
