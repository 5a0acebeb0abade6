//! A component: a VPC with a public and a private subnet in each zone.

use pulumi_aws::{
    InternetGateway, Route, RouteTable, RouteTableAssociation, SecurityGroup, Subnet, Vpc, VpcSecurityGroupIngressRule,
};
use wardian::prelude::*;

const MAX_ZONES: usize = 3;

pub struct Network {
    pub private_subnets: Vec<Output<String>>,
    pub web_security_group: Output<String>,
}

pub fn declare(name: &str, zones: &[String]) -> Result<Network> {
    Component::new("shop:index:Network", name).create(|network| {
        let vpc = Vpc::new(name).cidr_block("10.0.0.0/16").tags(map! { "Name" => name }).create();
        let gateway = InternetGateway::new(name).vpc_id(vpc.id()).create();
        let public = RouteTable::new(format!("{name}-public")).vpc_id(vpc.id()).create();
        let private = RouteTable::new(format!("{name}-private")).vpc_id(vpc.id()).create();
        Route::new(format!("{name}-internet"))
            .route_table_id(public.id())
            .destination_cidr_block("0.0.0.0/0")
            .gateway_id(gateway.id())
            .create();

        let subnet = |tier: &str, routes: &RouteTable, zone: &str, block: usize| {
            let name = format!("{name}-{tier}-{zone}");
            let block = format!("10.0.{block}.0/24");
            let subnet = Subnet::new(&name).vpc_id(vpc.id()).availability_zone(zone).cidr_block(block).create();
            RouteTableAssociation::new(name).route_table_id(routes.id()).subnet_id(subnet.id()).create();
            subnet.id()
        };
        let mut private_subnets = Vec::new();
        for (index, zone) in zones.iter().take(MAX_ZONES).enumerate() {
            subnet("public", &public, zone, index);
            private_subnets.push(subnet("private", &private, zone, 100 + index));
        }

        let web = SecurityGroup::new(format!("{name}-web")).vpc_id(vpc.id()).description("Web servers").create();
        VpcSecurityGroupIngressRule::new(format!("{name}-https"))
            .security_group_id(web.id())
            .ip_protocol("tcp")
            .from_port(443)
            .to_port(443)
            .cidr_ipv4("0.0.0.0/0")
            .create();

        network.export("vpcId", vpc.id());
        Ok(Network { private_subnets, web_security_group: web.id() })
    })
}
