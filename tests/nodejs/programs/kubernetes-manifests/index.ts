// The hand-written parts of `@pulumi/kubernetes`, which declare resources from an invoke's result.
import * as k8s from "@pulumi/kubernetes";

function keepPrivate(manifest: any) {
  if (manifest.kind === "Service") manifest.spec.type = "ClusterIP";
}

const file = new k8s.yaml.ConfigFile("cache", { file: "manifests/cache.yaml", transformations: [keepPrivate] });
new k8s.yaml.ConfigGroup("all", { files: ["manifests/*.yaml"], resourcePrefix: "copy" });

const chart = new k8s.helm.v3.Chart("metrics", {
  chart: "metrics",
  version: "3.1.0",
  namespace: "tools",
  fetchOpts: { repo: "https://charts.example.test" },
  values: { replicas: 2, cache: { port: 6379 } },
});

new k8s.helm.v3.Release("ingress", { chart: "ingress", values: { class: "public" } }, { dependsOn: chart.ready });
new k8s.apiextensions.CustomResource("issuer", {
  apiVersion: "certificates.example.test/v1",
  kind: "Issuer",
  spec: { selfSigned: {} },
});

export const cacheType = file.getResource("v1/Service", "tools", "cache").spec.type;
