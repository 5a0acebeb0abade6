import pulumi_aws as aws

aws.ec2.Subnet("public", cidr_block="10.0.0.0/24")
