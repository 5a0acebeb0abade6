// Event handlers of several kinds, in syntax that every SDK's TypeScript reads.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

class Backoff {
  private attempts = 0;
  constructor(private readonly baseSeconds: number) {}

  next(): number {
    return this.baseSeconds * 2 ** this.attempts++;
  }
}

const config = new pulumi.Config();
const alerts = new aws.sns.Topic("alerts");
const dead = new aws.sqs.Queue("dead");

for (const name of config.requireObject<string[]>("queues")) {
  const queue = new aws.sqs.Queue(name, {
    redrivePolicy: dead.arn.apply((arn) => JSON.stringify({ deadLetterTargetArn: arn, maxReceiveCount: 3 })),
  });
  const worker = new aws.lambda.CallbackFunction(`${name}-worker`, {
    policies: ["arn:aws:iam::aws:policy/AmazonSQSFullAccess"],
    callbackFactory: () => {
      const backoff = new Backoff(5);
      return async (event: aws.sqs.QueueEvent) => {
        console.log(name, event.Records?.length, backoff.next(), alerts.arn.get());
      };
    },
  });
  queue.onEvent(`${name}-events`, worker, { batchSize: 5 });
}

aws.cloudwatch.onSchedule("sweep", "rate(1 hour)", async function sweep() {
  console.log(`sweeping ${dead.url.get()} for ${config.require("queues")}`);
});

const archive = new aws.s3.Bucket("archive");
archive.onObjectCreated("archived", (event, _context, done) => done(null, event.Records!.length as any));

export const topic = alerts.arn;
