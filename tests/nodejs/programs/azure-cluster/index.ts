// A provider whose configuration comes from another cloud's resource, and so is unknown in a preview.
import * as azure from "@pulumi/azure-native";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import * as tls from "@pulumi/tls";

const group = new azure.resources.ResourceGroup("cluster");
const sshKey = new tls.PrivateKey("nodes", { algorithm: "ED25519" });
const cluster = new azure.containerservice.ManagedCluster("main", {
  resourceGroupName: group.name,
  dnsPrefix: new random.RandomPet("dns").id,
  identity: { type: azure.containerservice.ResourceIdentityType.SystemAssigned },
  agentPoolProfiles: [{ name: "system", mode: "System", count: 3 }],
  linuxProfile: { adminUsername: "ops", ssh: { publicKeys: [{ keyData: sshKey.publicKeyOpenssh }] } },
});

const credentials = azure.containerservice.listManagedClusterUserCredentialsOutput({
  resourceGroupName: group.name,
  resourceName: cluster.name,
});
export const kubeconfig = pulumi.secret(
  credentials.kubeconfigs[0].value.apply((encoded) => Buffer.from(encoded, "base64").toString()),
);

const provider = new k8s.Provider("main", { kubeconfig });
const tools = new k8s.core.v1.Namespace("tools", {}, { provider });
new k8s.helm.v4.Chart("dns", { chart: "dns", namespace: tools.metadata.name }, { providers: { kubernetes: provider } });

export const tenant = azure.authorization.getClientConfig().then((client) => client.tenantId);
