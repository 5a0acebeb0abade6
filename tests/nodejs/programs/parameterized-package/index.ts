// A package that a bridge serves, which is registered before its first use.
import * as pulumi from "@pulumi/pulumi";

const packageRef = pulumi.runtime.registerPackage({
  baseProviderName: "terraform-provider",
  baseProviderVersion: "1.0.0",
  baseProviderDownloadUrl: "",
  packageName: "pager",
  packageVersion: "3.2.0",
  base64Parameter: Buffer.from(JSON.stringify({ remote: { url: "example.test/acme/pager" } })).toString("base64"),
});

class Provider extends pulumi.ProviderResource {
  constructor(name: string, args: pulumi.Inputs) {
    super("pager", name, args, { envVarMappings: { TEAM_TOKEN: "PAGER_TOKEN" } }, false, packageRef);
  }
}

class Schedule extends pulumi.CustomResource {
  constructor(name: string, args: pulumi.Inputs, opts?: pulumi.CustomResourceOptions) {
    super("pager:index/schedule:Schedule", name, args, opts, false, packageRef);
  }
}

pulumi.requirePulumiVersion(">=3.200.0");
const provider = new Provider("team", { region: "eu" });
const user = pulumi.runtime.invokeOutput<{ email: string }>("pager:index/getUser:getUser", { email: "ida@example.test" }, {}, packageRef);
const primary = new Schedule("primary", { users: [user.email] }, { provider });
new Schedule("inherited", {}, { id: "schedule-7" });

export const report = pulumi.runtime.invokeOutput("pager:index/getReport:getReport", {}, { dependsOn: primary }, packageRef);
export const exists = pulumi.runtime.existsResource("pager:index/schedule:Schedule", "missing", {}, {}, packageRef);
