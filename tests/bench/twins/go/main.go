// A small service on AWS, of ten resources.
package main

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"wardian.test/tools/pulumi/sdks/aws"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		tags := pulumi.StringMap{"release": pulumi.String("EDITED"), "stack": pulumi.String(ctx.Stack())}
		network, err := declareNetwork(ctx, tags)
		if err != nil {
			return err
		}
		stores, err := declareStores(ctx, tags)
		if err != nil {
			return err
		}
		return declareWorker(ctx, network, stores)
	})
}

func declareNetwork(ctx *pulumi.Context, tags pulumi.StringMap) (*aws.LambdaFunctionVpcConfigArgs, error) {
	network, err := aws.NewVpc(ctx, "network", &aws.VpcArgs{CidrBlock: pulumi.String("10.0.0.0/16"), Tags: tags})
	if err != nil {
		return nil, err
	}
	var subnets pulumi.StringArray
	for index, zone := range []string{"eu-west-1a", "eu-west-1b"} {
		subnet, err := aws.NewSubnet(ctx, zone, &aws.SubnetArgs{
			VpcId:            network.ID(),
			CidrBlock:        pulumi.String(fmt.Sprintf("10.0.%d.0/24", index)),
			AvailabilityZone: pulumi.String(zone),
			Tags:             tags,
		})
		if err != nil {
			return nil, err
		}
		subnets = append(subnets, subnet.ID())
	}
	firewall, err := aws.NewSecurityGroup(ctx, "firewall", &aws.SecurityGroupArgs{VpcId: network.ID()})
	if err != nil {
		return nil, err
	}
	return &aws.LambdaFunctionVpcConfigArgs{SubnetIds: subnets, SecurityGroupIds: pulumi.StringArray{firewall.ID()}}, nil
}

// declareStores returns the ARNs of the bucket, the table and the queue.
func declareStores(ctx *pulumi.Context, tags pulumi.StringMap) ([]any, error) {
	receipts, err := aws.NewS3Bucket(ctx, "receipts", &aws.S3BucketArgs{Tags: tags})
	if err != nil {
		return nil, err
	}
	orders, err := aws.NewDynamodbTable(ctx, "orders", &aws.DynamodbTableArgs{
		HashKey: pulumi.String("id"),
		Attributes: aws.DynamodbTableAttributeArray{
			aws.DynamodbTableAttributeArgs{Name: pulumi.String("id"), Type: pulumi.String("S")},
		},
		BillingMode: pulumi.String("PAY_PER_REQUEST"),
	})
	if err != nil {
		return nil, err
	}
	inbox, err := aws.NewSqsQueue(ctx, "inbox", &aws.SqsQueueArgs{VisibilityTimeoutSeconds: pulumi.Float64(60), Tags: tags})
	if err != nil {
		return nil, err
	}
	return []any{receipts.Arn, orders.Arn, inbox.Arn}, nil
}

func declareWorker(ctx *pulumi.Context, network *aws.LambdaFunctionVpcConfigArgs, stores []any) error {
	lambda := map[string]any{"Service": "lambda.amazonaws.com"}
	trust := policy(map[string]any{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": lambda})
	role, err := aws.NewIamRole(ctx, "worker", &aws.IamRoleArgs{AssumeRolePolicy: trust})
	if err != nil {
		return err
	}
	access := policy(map[string]any{"Effect": "Allow", "Action": "*", "Resource": stores})
	if _, err := aws.NewIamRolePolicy(ctx, "worker", &aws.IamRolePolicyArgs{Role: role.ID(), Policy: access}); err != nil {
		return err
	}
	worker, err := aws.NewLambdaFunction(ctx, "worker", &aws.LambdaFunctionArgs{
		FunctionName: pulumi.String("worker"),
		Role:         role.Arn,
		Runtime:      pulumi.String("nodejs22.x"),
		Handler:      pulumi.String("index.handler"),
		VpcConfig:    network,
	})
	if err != nil {
		return err
	}
	ctx.Export("workerArn", worker.Arn)
	return nil
}

func policy(statement map[string]any) pulumi.StringOutput {
	return pulumi.JSONMarshal(map[string]any{"Statement": []any{statement}})
}
