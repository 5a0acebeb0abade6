"""A container service from the remote components of awsx."""

import pulumi
import pulumi_aws as aws
import pulumi_awsx as awsx

vpc = awsx.ec2.Vpc("main", cidr_block="10.4.0.0/16", subnet_strategy=awsx.ec2.SubnetAllocationStrategy.AUTO)
cluster = aws.ecs.Cluster("main")
awsx.lb.NetworkLoadBalancer("web", subnet_ids=vpc.public_subnet_ids)
repository = awsx.ecr.Repository("web", force_delete=True)
image = awsx.ecr.Image("web", repository_url=repository.url, context="./app", platform="linux/amd64")

awsx.ecs.FargateService(
    "web",
    cluster=cluster.arn,
    network_configuration=aws.ecs.ServiceNetworkConfigurationArgs(subnets=vpc.private_subnet_ids),
    task_definition_args=awsx.ecs.FargateServiceTaskDefinitionArgs(
        container=awsx.ecs.TaskDefinitionContainerDefinitionArgs(
            name="web",
            image=image.image_uri,
            memory=512,
            port_mappings=[{"container_port": 80, "host_port": 80}],
        )
    ),
)

pulumi.export("subnets", vpc.private_subnet_ids)
