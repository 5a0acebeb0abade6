"""A web app that runs from a package in a storage account."""

import pulumi
from pulumi_azure_native import resources, storage, web

group = resources.ResourceGroup("shop")
placed = {"resource_group_name": group.name}
account = storage.StorageAccount(
    "shop", kind=storage.Kind.STORAGE_V2, sku=storage.SkuArgs(name=storage.SkuName.STANDARD_LRS), **placed
)
container = storage.BlobContainer(
    "packages", account_name=account.name, public_access=storage.PublicAccess.NONE, **placed
)
package = storage.Blob(
    "site", account_name=account.name, container_name=container.name, source=pulumi.FileArchive("site"), **placed
)

signature = storage.list_storage_account_service_sas_output(
    account_name=account.name,
    protocols=storage.HttpProtocol.HTTPS,
    permissions=storage.Permissions.R,
    canonicalized_resource=pulumi.Output.concat("/blob/", account.name, "/", container.name),
    **placed,
)
key = pulumi.Output.all(group.name, account.name).apply(
    lambda names: storage.list_storage_account_keys(resource_group_name=names[0], account_name=names[1]).keys[0].value
)

plan = web.AppServicePlan("shop", kind="Linux", sku=web.SkuDescriptionArgs(name="B1", tier="Basic"), **placed)
settings = [
    web.NameValuePairArgs(
        name="WEBSITE_RUN_FROM_PACKAGE", value=pulumi.Output.concat(package.url, "?", signature.service_sas_token)
    ),
    {"name": "STORAGE_KEY", "value": pulumi.Output.secret(key)},
]
app = web.WebApp("shop", server_farm_id=plan.id, site_config=web.SiteConfigArgs(app_settings=settings), **placed)

pulumi.export("url", app.default_host_name.apply(lambda name: f"https://{name}"))
