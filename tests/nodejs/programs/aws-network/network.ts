import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

export interface NetworkArgs {
  cidr: string;
  zones: string[];
}

function subnetOf(cidr: string, index: number): string {
  const base = cidr.split(/[./]/, 4).reduce((sum, part) => (sum << 8n) + BigInt(part), 0n);
  const address = base + (BigInt(index) << 12n);
  return `${[24n, 16n, 8n, 0n].map((shift) => (address >> shift) & 255n).join(".")}/20`;
}

export class Network extends pulumi.ComponentResource {
  readonly vpcId: pulumi.Output<string>;
  readonly subnets: aws.ec2.Subnet[];

  constructor(name: string, args: NetworkArgs, opts?: pulumi.ComponentResourceOptions) {
    super("acme:aws:Network", name, args, opts);
    const vpc = new aws.ec2.Vpc(name, { cidrBlock: args.cidr }, { parent: this });
    const gateway = new aws.ec2.InternetGateway(name, { vpcId: vpc.id }, { parent: vpc });
    const routes = [{ cidrBlock: "0.0.0.0/0", gatewayId: gateway.id }];
    const table = new aws.ec2.RouteTable(name, { vpcId: vpc.id, routes }, { parent: vpc });
    this.subnets = args.zones.map((zone, index) => {
      const subnetArgs = { vpcId: vpc.id, availabilityZone: zone, cidrBlock: subnetOf(args.cidr, index) };
      const subnet = new aws.ec2.Subnet(`${name}-${zone}`, subnetArgs, { parent: vpc });
      const association = { subnetId: subnet.id, routeTableId: table.id };
      new aws.ec2.RouteTableAssociation(`${name}-${zone}`, association, { parent: subnet });
      return subnet;
    });
    this.vpcId = vpc.id;
    this.registerOutputs({ vpcId: this.vpcId });
  }
}
