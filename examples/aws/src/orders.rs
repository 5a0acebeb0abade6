//! A table of orders, and a function that counts them each hour.

use pulumi_aws::{
    CloudwatchEventRule, CloudwatchEventTarget, CloudwatchLogGroup, DynamodbTable, DynamodbTableAttribute, IamRole,
    IamRolePolicy, LambdaFunction, LambdaFunctionEnvironment, LambdaPermission,
};
use wardian::prelude::*;
use wardian::{Properties, Zip, to_json};

/// Returns the function's ARN.
pub fn declare() -> Output<String> {
    let table = DynamodbTable::new("orders")
        .billing_mode("PAY_PER_REQUEST")
        .hash_key("id")
        .attributes([DynamodbTableAttribute::new().name("id").type_("S")])
        .create();

    let lambda = object! { "Service" => "lambda.amazonaws.com" };
    let trust = object! { "Effect" => "Allow", "Action" => "sts:AssumeRole", "Principal" => lambda };
    let role = IamRole::new("counter").assume_role_policy(policy([trust])).create();
    let function_name = interpolate!("count-{}", role.name());
    let log_name = interpolate!("/aws/lambda/{function_name}");
    let log = CloudwatchLogGroup::new("counter").name(log_name).retention_in_days(14).create();
    let statements = [
        object! { "Effect" => "Allow", "Action" => "dynamodb:DescribeTable", "Resource" => table.arn() },
        object! {
            "Effect" => "Allow",
            "Action" => ["logs:CreateLogStream", "logs:PutLogEvents"],
            "Resource" => interpolate!("{}:*", log.arn()),
        },
    ];
    let access = IamRolePolicy::new("counter").role(role.id()).policy(policy(statements)).create();

    let code = Zip::of_folder("function");
    let function = LambdaFunction::new("counter")
        .function_name(function_name)
        .role(role.arn())
        .runtime("python3.13")
        .handler("handler.count_orders")
        .filename(code.path())
        .source_code_hash(code.base64_sha256())
        .environment(LambdaFunctionEnvironment::new().variables(map! { "TABLE" => table.name() }))
        .options(|o| o.depends_on(&access))
        .create();

    let hourly = CloudwatchEventRule::new("hourly").schedule_expression("rate(1 hour)").create();
    CloudwatchEventTarget::new("hourly").rule(hourly.name()).arn(function.arn()).create();
    LambdaPermission::new("hourly")
        .function_name(function.function_name())
        .action("lambda:InvokeFunction")
        .principal("events.amazonaws.com")
        .source_arn(hourly.arn())
        .create();
    function.arn()
}

fn policy<const N: usize>(statements: [Properties; N]) -> Output<String> {
    to_json(object! { "Version" => "2012-10-17", "Statement" => statements.as_slice() })
}
