// TypeScript as ES modules, with top-level await.
import { readFile } from "node:fs/promises";
import * as gcp from "@pulumi/gcp";
import Database from "./database.js";

const { image, apis } = JSON.parse(await readFile(new URL("service.json", import.meta.url), "utf8"));
const project = await gcp.organizations.getProject({});

const enabled = apis.map((api: string) => new gcp.projects.Service(api, { service: `${api}.googleapis.com` }));
const database = new Database("shop", { dependsOn: enabled });
const service = new gcp.cloudrunv2.Service("shop", {
  location: gcp.config.region!,
  template: {
    serviceAccount: `${project.number}-compute@example.test`,
    containers: [{ image, envs: [{ name: "DATABASE_URL", value: database.url }] }],
  },
});
new gcp.cloudrunv2.ServiceIamMember("public", { name: service.name, role: "roles/run.invoker", member: "allUsers" });

export const uri = service.uri;
