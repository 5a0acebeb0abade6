import * as pulumi from "@pulumi/pulumi";

const provider: pulumi.dynamic.ResourceProvider = { create: async () => ({ id: "1", outs: {} }) };

class Ticket extends pulumi.dynamic.Resource {}

new Ticket(provider, "ticket", {});
