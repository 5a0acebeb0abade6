// The program of `src/lib.rs`, in TypeScript.

import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const image = config.get("image") ?? "nginx:1.29";
const replicas = config.getNumber("replicas") ?? 1;
const annotations = { "pulumi.com/skipAwait": String(config.getBoolean("skipAwait") ?? false) };

const deployment = new k8s.apps.v1.Deployment("web", {
  metadata: { name: "web", annotations },
  spec: {
    replicas,
    selector: { matchLabels: { app: "web" } },
    template: {
      metadata: { labels: { app: "web" } },
      spec: { containers: [{ name: "web", image, ports: [{ name: "http", containerPort: 80 }] }] },
    },
  },
});

const service = new k8s.core.v1.Service("web", {
  metadata: { name: "web", annotations },
  spec: {
    type: "ClusterIP",
    selector: deployment.spec.selector.matchLabels,
    ports: [{ port: 80, targetPort: "http" }],
  },
});

const database = new k8s.apps.v1.StatefulSet("database", {
  metadata: { name: "database", annotations },
  spec: {
    serviceName: "database",
    selector: { matchLabels: { app: "database" } },
    template: {
      metadata: { labels: { app: "database" } },
      spec: {
        containers: [
          { name: "database", image: "valkey/valkey:9", volumeMounts: [{ name: "data", mountPath: "/data" }] },
        ],
      },
    },
    volumeClaimTemplates: [
      {
        metadata: { name: "data" },
        spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
      },
    ],
  },
});

new k8s.helm.v4.Chart("banner", { chart: "./chart", values: { text: `Welcome to ${pulumi.getStack()}` } });

const definitions = new k8s.yaml.v2.ConfigFile("backups", { file: "manifests/backups.yaml" });
new k8s.apiextensions.CustomResource(
  "nightly",
  {
    apiVersion: "example.com/v1",
    kind: "Backup",
    metadata: { name: "nightly" },
    spec: { target: database.metadata.name, schedule: "0 3 * * *" },
  },
  { dependsOn: [definitions] },
);

export const url = pulumi.interpolate`http://${service.metadata.name}`;
