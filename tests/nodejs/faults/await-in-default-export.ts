import * as pulumi from "@pulumi/pulumi";

async function waitForApproval() {
  await new Promise<void>(() => {});
}

export = async () => {
  await waitForApproval();
  new pulumi.Stash("database", { input: "orders" });
};
