import pulumi_aws as aws

aws.s3.Buckett("logs")
