import * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";
import { RandomPassword } from "@pulumi/random";

export default class Database extends pulumi.ComponentResource {
  readonly #password: RandomPassword;
  readonly #instance: gcp.sql.DatabaseInstance;

  constructor(name: string, opts?: pulumi.ComponentResourceOptions) {
    super("acme:gcp:Database", name, {}, opts);
    this.#password = new RandomPassword(name, { length: 24 }, { parent: this });
    const args = { databaseVersion: "POSTGRES_17", settings: { tier: "db-f1-micro" } };
    this.#instance = new gcp.sql.DatabaseInstance(name, args, { parent: this, protect: true });
    new gcp.sql.User(name, { instance: this.#instance.name, password: this.#password.result }, { parent: this });
  }

  get url() {
    return pulumi.interpolate`postgres://app:${this.#password.result}@/app?host=${this.#instance.connectionName}`;
  }
}
