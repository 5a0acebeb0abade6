import * as pulumi from "@pulumi/pulumi";

const approval = new Promise<void>(() => {});

async function deploy() {
  await approval;
  new pulumi.Stash("database", { input: "orders" });
}

deploy();
