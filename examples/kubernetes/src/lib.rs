//! A web server on Kubernetes: a deployment, and a service in front of it.
//!
//! It deploys to the cluster of your current `kubectl` context.
//!
//! ```sh
//! pulumi package add kubernetes
//! pulumi stack init dev
//! pulumi up
//! ```

use std::collections::BTreeMap;

use pulumi_kubernetes::apps::v1::{Deployment, DeploymentSpec};
use pulumi_kubernetes::core::v1::{Container, ContainerPort, PodSpec, PodTemplateSpec};
use pulumi_kubernetes::core::v1::{Service, ServicePort, ServiceSpec, ServiceSpecType};
use pulumi_kubernetes::meta::v1::{LabelSelector, ObjectMeta};
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let image: String = stack.config().get("image")?.unwrap_or_else(|| "nginx:1.29".into());
    let replicas: i32 = stack.config().get("replicas")?.unwrap_or(1);
    let labels = BTreeMap::from([("app", "web")]);

    let port = ContainerPort::new().name("http").container_port(80);
    let pod = PodTemplateSpec::new()
        .metadata(ObjectMeta::new().labels(&labels))
        .spec(PodSpec::new().containers([Container::new().name("web").image(image).ports([port])]));
    let selector = LabelSelector::new().match_labels(&labels);
    let deployment =
        Deployment::new("web").spec(DeploymentSpec::new().replicas(replicas).selector(selector).template(pod)).create();

    // The selector is an output of the deployment, so the service is created after it.
    let spec = ServiceSpec::new()
        .type_(ServiceSpecType::ClusterIp)
        .selector(deployment.spec().selector().match_labels())
        .ports([ServicePort::new().port(80).target_port("http")]);
    let service = Service::new("web").metadata(ObjectMeta::new().name("web")).spec(spec).create();

    stack.export("url", service.metadata().name().map(|name| name.map(|name| format!("http://{name}"))));
    Ok(())
}
