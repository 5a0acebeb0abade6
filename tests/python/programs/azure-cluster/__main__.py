"""A managed cluster, and a Kubernetes provider that is made from its credentials."""

import base64

import pulumi
import pulumi_azure_native as azure
import pulumi_kubernetes as k8s
import pulumi_tls as tls

group = azure.resources.ResourceGroup("platform")
key = tls.PrivateKey("nodes", algorithm="ED25519")
pool = azure.containerservice.ManagedClusterAgentPoolProfileArgs(
    name="system", count=3, mode=azure.containerservice.AgentPoolMode.SYSTEM, vm_size="Standard_D2s_v5"
)
cluster = azure.containerservice.ManagedCluster(
    "platform",
    resource_group_name=group.name,
    aad_profile={"managed": True, "tenant_id": azure.authorization.get_client_config().tenant_id},
    agent_pool_profiles=[pool],
    identity={"type": azure.containerservice.ResourceIdentityType.SYSTEM_ASSIGNED},
    linux_profile={"admin_username": "operator", "ssh": {"public_keys": [{"key_data": key.public_key_openssh}]}},
)

credentials = azure.containerservice.list_managed_cluster_user_credentials_output(
    resource_group_name=group.name, resource_name=cluster.name
)
kubeconfig = credentials.kubeconfigs[0].value.apply(lambda encoded: base64.b64decode(encoded).decode())
provider = k8s.Provider("platform", kubeconfig=kubeconfig)
k8s.core.v1.Namespace("apps", opts=pulumi.ResourceOptions(provider=provider))

pulumi.export("nodes", cluster.agent_pool_profiles[0]["count"])
