// The components of `@pulumi/awsx/classic`, which run in the program and not in a provider.
import * as aws from "@pulumi/aws";
import * as awsx from "@pulumi/awsx/classic";

const counts = new aws.dynamodb.Table("counts", { hashKey: "page", attributes: [{ name: "page", type: "S" }] });

const api = new awsx.apigateway.API("counter", {
  routes: [
    { path: "/", localPath: "www" },
    {
      path: "/count/{page}",
      method: "GET",
      eventHandler: async (request) => ({
        statusCode: 200,
        body: JSON.stringify({ table: counts.name.get(), page: request.pathParameters?.page }),
      }),
    },
  ],
});

const throttled = awsx.dynamodb.metrics.throttledRequests({ table: counts }).withPeriod(60);
throttled.createAlarm("throttled", { threshold: 10, evaluationPeriods: 2 });

export const url = api.url;
