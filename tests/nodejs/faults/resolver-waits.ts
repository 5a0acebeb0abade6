import * as pulumi from "@pulumi/pulumi";

let open: (value: string) => void;
const gate = new Promise<string>((resolve) => (open = resolve));

async function deploy() {
  await gate;
  open("too late");
  new pulumi.Stash("database", { input: "orders" });
}

deploy();
