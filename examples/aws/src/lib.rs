//! A shop on AWS: a network over three zones, a static site, and a function that counts the orders in a table.
//!
//! It deploys to the account of your current AWS credentials.
//!
//! ```sh
//! pulumi package add terraform-provider hashicorp/aws 6.46.0
//! pulumi stack init dev
//! pulumi config set aws:region eu-west-1
//! pulumi up
//! ```

mod network;
mod orders;
mod site;

use pulumi_aws::{S3Bucket, get_availability_zones};
use wardian::Transform;
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    add_default_tags(&stack)?;

    let zones = get_availability_zones().state("available").call().names().await.known()?;
    let network = network::declare("shop", zones.value())?;
    stack.export("privateSubnets", &network.private_subnets);
    stack.export("webSecurityGroup", &network.web_security_group);

    stack.export("url", site::declare("site")?);
    stack.export("counter", orders::declare());
    Ok(())
}

/// Tags every resource whose type has tags, and keeps a tag that the resource sets itself.
fn add_default_tags(stack: &Stack) -> Result<()> {
    let defaults = [("team", stack.config().require::<String>("team")?), ("stack", stack.name().to_owned())];
    stack.transform(Transform::new(async move |resource| {
        // moto, which this example is tested against, forgets the tags of a new bucket.
        if resource.has_input("tags")
            && resource.type_token != S3Bucket::TYPE
            && let Some(tags) = resource.inputs.map_mut("tags")
        {
            for (key, value) in &defaults {
                if !tags.contains(key) {
                    tags.set(*key, value);
                }
            }
        }
        Ok(())
    }));
    Ok(())
}

#[cfg(test)]
mod tests {
    use pulumi_aws::{CloudwatchLogGroup, DynamodbTable, IamRole, IamRolePolicy, LambdaFunction, Route, Subnet};
    use wardian::testing::{Outcome, Test};

    use super::*;

    fn deployed_over(zones: &'static [&str]) -> Outcome {
        Test::new()
            .invoke("aws:index/getAvailabilityZones:getAvailabilityZones", move |_| Ok(object! { "names" => zones }))
            .resource(DynamodbTable::TYPE, |_| Ok(object! { "arn" => "the-table", "name" => "orders" }))
            .resource(CloudwatchLogGroup::TYPE, |_| Ok(object! { "arn" => "the-log", "name" => "counter" }))
            .update(main)
            .unwrap()
    }

    #[test]
    fn each_of_up_to_three_zones_gets_two_subnets() {
        assert_eq!(deployed_over(&["a", "b"]).resources_of(Subnet::TYPE).len(), 4);
        assert_eq!(deployed_over(&["a", "b", "c", "d"]).resources_of(Subnet::TYPE).len(), 6);
    }

    #[test]
    fn the_function_may_use_only_its_own_table_and_log() {
        let outcome = deployed_over(&["a"]);
        let policy = outcome.resource_of(IamRolePolicy::TYPE, "counter").input("policy").read::<String>();
        assert!(
            policy.contains(r#""Resource":"the-table""#) && policy.contains(r#""Resource":"the-log:*""#),
            "{policy}"
        );
    }

    #[test]
    fn only_types_that_have_tags_get_them() {
        let outcome = deployed_over(&["a"]);
        assert_eq!(outcome.resource_of(IamRole::TYPE, "counter").input("tags").at("team"), "shop");
        assert_eq!(outcome.resource_of(LambdaFunction::TYPE, "counter").input("tags").at("stack"), "test");
        assert_eq!(outcome.resources_of(Route::TYPE)[0].input("tags"), ());
    }
}
