import * as pulumi from "@pulumi/pulumi";

const approval = new Promise<void>((resolve) => {
  if (new pulumi.Config().getBoolean("approved")) resolve();
});

async function main(): Promise<void> {
  await approval;
  new pulumi.Stash("database", { input: "orders" });
}

main();
