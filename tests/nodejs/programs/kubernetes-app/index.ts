// Workloads that a YAML file describes. The provider reads KUBECONFIG by itself.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as yaml from "js-yaml";

interface Service {
  image: string;
  replicas: number;
  port: number;
  settings: object;
}

const { services } = yaml.load(readFileSync("services.yaml", "utf8")) as { services: Record<string, Service> };
const provider = new k8s.Provider("cluster", { enableServerSideApply: true });
const namespace = new k8s.core.v1.Namespace("shop", {}, { provider }).metadata.name;
const apiKey = new pulumi.Config().requireSecret("apiKey");
const secret = new k8s.core.v1.Secret("api", { metadata: { namespace }, stringData: { apiKey } }, { provider });

export const addresses = Object.entries(services).map(([name, service]) => {
  const labels = { app: name };
  const text = yaml.dump(service.settings);
  const settings = new k8s.core.v1.ConfigMap(name, { metadata: { namespace }, data: { "app.yaml": text } }, { provider });
  const annotations = { "checksum/settings": createHash("sha256").update(text).digest("base64url") };
  const container = { name, image: service.image, envFrom: [{ secretRef: { name: secret.metadata.name } }] };
  const volumes = [{ name: "settings", configMap: { name: settings.metadata.name } }];
  const deployment = new k8s.apps.v1.Deployment(
    name,
    {
      metadata: { namespace },
      spec: {
        replicas: service.replicas,
        selector: { matchLabels: labels },
        template: { metadata: { labels, annotations }, spec: { containers: [container], volumes } },
      },
    },
    { provider },
  );
  const spec = { selector: deployment.spec.template.metadata.labels, ports: [{ port: service.port }] };
  const exposed = new k8s.core.v1.Service(name, { metadata: { namespace }, spec }, { provider });
  return pulumi.concat(exposed.metadata.name, ".", namespace, ":", service.port);
});
