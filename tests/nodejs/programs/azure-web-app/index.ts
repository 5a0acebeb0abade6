// Modules of `@pulumi/azure-native` imported one by one, and invokes that wait for resources.
import * as resources from "@pulumi/azure-native/resources";
import * as storage from "@pulumi/azure-native/storage";
import * as web from "@pulumi/azure-native/web";
import * as pulumi from "@pulumi/pulumi";

const { name: resourceGroupName } = new resources.ResourceGroup("shop");
const { name: accountName } = new storage.StorageAccount("shop", {
  resourceGroupName,
  kind: storage.Kind.StorageV2,
  sku: { name: storage.SkuName.Standard_LRS },
});
const container = new storage.BlobContainer("releases", { resourceGroupName, accountName });
const release = new storage.Blob("release.zip", {
  resourceGroupName,
  accountName,
  containerName: container.name,
  source: new pulumi.asset.FileArchive("app"),
});

const start = new Date(Date.UTC(2026, 0, 31));
const expiry = new Date(start);
expiry.setUTCMonth(start.getUTCMonth() + 13);
const signature = storage.listStorageAccountServiceSASOutput({
  resourceGroupName,
  accountName,
  canonicalizedResource: pulumi.interpolate`/blob/${accountName}/${container.name}`,
  sharedAccessStartTime: start.toISOString(),
  sharedAccessExpiryTime: expiry.toISOString(),
});
const key = pulumi.secret(storage.listStorageAccountKeysOutput({ resourceGroupName, accountName }).keys[0].value);

const plan = new web.AppServicePlan("shop", { resourceGroupName, sku: { name: "B1" } });
const app = new web.WebApp("shop", {
  resourceGroupName,
  serverFarmId: plan.id,
  siteConfig: {
    appSettings: [
      { name: "PACKAGE", value: pulumi.interpolate`${release.url}?${signature.serviceSasToken}` },
      { name: "STORAGE", value: pulumi.interpolate`AccountName=${accountName};AccountKey=${key}` },
    ],
  },
});

export const host = app.defaultHostName;
