"""A package that a bridge serves, which is registered before its first use."""

import asyncio
import base64

import pulumi

package = asyncio.ensure_future(
    pulumi.runtime.register_package(
        base_provider_name="terraform-provider",
        base_provider_version="1.0.0",
        base_provider_download_url="",
        package_name="pager",
        package_version="3.2.0",
        base64_parameter=base64.b64encode(b'{"remote": {"url": "example.test/acme/pager"}}').decode(),
    )
)

pulumi.require_pulumi_version(">=3.200.0")
provider = pulumi.ProviderResource("pager", "team", {"region": "eu"}, package_ref=package)
user = pulumi.runtime.invoke_output(
    "pager:index/getUser:getUser", {"email": "on-call@example.test"}, package_ref=package
)
options = pulumi.ResourceOptions(provider=provider)
primary = pulumi.CustomResource(
    "pager:index/schedule:Schedule", "primary", {"users": [user["email"]]}, options, package_ref=package
)

after = pulumi.InvokeOutputOptions(depends_on=[primary])
pulumi.export(
    "report", pulumi.runtime.invoke_output("pager:index/getReport:getReport", {"days": 7}, after, package_ref=package)
)
