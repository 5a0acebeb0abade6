//! A stack's resources, and what differs between two of its versions.

use crate::client::items;
use crate::patience::RetryPolicy;
use crate::wire::{DiffVersionsRequest, ListResourcesRequest};
use crate::{Client, Items, Resource, Secrets, StackName, Step};

/// Resources.
impl Client {
    /// Lists a stack's resources without their values, each after its parent.
    pub fn list_resources(&self, stack: &StackName) -> Items<Resource> {
        self.get_resource(stack, "", Secrets::Hidden)
    }

    /// Gives the resource with this URN, with its values. While a replacement is unfinished there are two.
    pub fn get_resource(&self, stack: &StackName, urn: &str, secrets: Secrets) -> Items<Resource> {
        let show_secrets = secrets == Secrets::Shown;
        let request = ListResourcesRequest { stack: Some(stack.clone()), urn: urn.to_owned(), show_secrets };
        let send = |client: Self, request| async move { client.stacks().list_resources(request).await };
        let client = self.clone();
        items(async move { client.call(RetryPolicy::Safe, request, send).await })
    }

    /// Gives a step for each resource that differs between two versions. Version 0 is the empty state.
    pub fn diff_versions(&self, stack: &StackName, from: u64, to: u64) -> Items<Step> {
        let request = DiffVersionsRequest { stack: Some(stack.clone()), from, to };
        let send = |client: Self, request| async move { client.stacks().diff_versions(request).await };
        let client = self.clone();
        items(async move { client.call(RetryPolicy::Safe, request, send).await })
    }
}
