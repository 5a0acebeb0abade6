//! A small service on AWS, of ten resources.

use pulumi_aws::{
    DynamodbTable, DynamodbTableAttribute, IamRole, IamRolePolicy, LambdaFunction, LambdaFunctionVpcConfig, S3Bucket,
    SecurityGroup, SqsQueue, Subnet, Vpc,
};
use wardian::prelude::*;
use wardian::to_json;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let tags = map! { "release" => "EDITED", "stack" => stack.name() };

    let network = Vpc::new("network").cidr_block("10.0.0.0/16").tags(&tags).create();
    let mut subnets = Vec::new();
    for (index, zone) in ["eu-west-1a", "eu-west-1b"].into_iter().enumerate() {
        let subnet = Subnet::new(zone).vpc_id(network.id()).cidr_block(format!("10.0.{index}.0/24"));
        subnets.push(subnet.availability_zone(zone).tags(&tags).create().id());
    }
    let firewall = SecurityGroup::new("firewall").vpc_id(network.id()).create();

    let receipts = S3Bucket::new("receipts").tags(&tags).create();
    let orders = DynamodbTable::new("orders")
        .hash_key("id")
        .attributes([DynamodbTableAttribute::new().name("id").type_("S")])
        .billing_mode("PAY_PER_REQUEST")
        .create();
    let inbox = SqsQueue::new("inbox").visibility_timeout_seconds(60).tags(&tags).create();

    let lambda = object! { "Service" => "lambda.amazonaws.com" };
    let trust = object! { "Effect" => "Allow", "Action" => "sts:AssumeRole", "Principal" => lambda };
    let role = IamRole::new("worker").assume_role_policy(to_json(object! { "Statement" => [trust] })).create();
    let resources = [receipts.arn(), orders.arn(), inbox.arn()];
    let access = object! { "Effect" => "Allow", "Action" => "*", "Resource" => resources };
    IamRolePolicy::new("worker").role(role.id()).policy(to_json(object! { "Statement" => [access] })).create();
    let worker = LambdaFunction::new("worker")
        .function_name("worker")
        .role(role.arn())
        .runtime("nodejs22.x")
        .handler("index.handler")
        .vpc_config(LambdaFunctionVpcConfig::new().subnet_ids(subnets).security_group_ids([firewall.id()]))
        .create();

    stack.export("workerArn", worker.arn());
    Ok(())
}
