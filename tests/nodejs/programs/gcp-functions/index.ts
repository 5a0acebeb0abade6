// Inline functions on another cloud, whose SDK packs them in its own way.
import * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const greeting = config.require("greeting");

const greeter = new gcp.cloudfunctions.HttpCallbackFunction("greeter", {
  runtime: "nodejs22",
  callback: (request: any, response: any) => {
    response.send(`${greeting}, ${request.query.name ?? "stranger"}`);
  },
});

const orders = new gcp.pubsub.Topic("orders");
orders.onMessagePublished("log-order", async (message) => {
  console.log(Buffer.from(message.data, "base64").toString());
});

const reports = new gcp.storage.Bucket("reports", { location: "EU" });
reports.onObjectFinalized("announce", async (object) => console.log(object.name, orders.name.get()));

export const url = greeter.httpsTriggerUrl;
