//! A web server and its database on Kubernetes, with a manifest, a Helm chart and a custom resource.
//!
//! It deploys to the cluster of your current `kubectl` context. `index.ts` and `__main__.py` are the same program.
//!
//! ```sh
//! pulumi package add kubernetes
//! pulumi stack init dev
//! pulumi up
//! ```

use std::collections::BTreeMap;

use pulumi_kubernetes::apps::v1::{Deployment, DeploymentSpec, StatefulSet, StatefulSetSpec};
use pulumi_kubernetes::core::v1::{
    Container, ContainerPort, PersistentVolumeClaimSpec, PersistentVolumeClaimType, PodSpec, PodTemplateSpec, Service,
    ServicePort, ServiceSpec, ServiceSpecType, VolumeMount, VolumeResourceRequirements,
};
use pulumi_kubernetes::helm_sh::v4::Chart;
use pulumi_kubernetes::meta::v1::{LabelSelector, ObjectMeta};
use pulumi_kubernetes::yaml::v2::ConfigFile;
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let config = stack.config();
    let image: String = config.get("image")?.unwrap_or_else(|| "nginx:1.29".into());
    let replicas: i32 = config.get("replicas")?.unwrap_or(1);
    // In a cluster with no nodes, nothing ever becomes ready.
    let skips_waiting: bool = config.get("skipAwait")?.unwrap_or(false);
    let annotations = BTreeMap::from([("pulumi.com/skipAwait", skips_waiting.to_string())]);
    let named = |name: &str| ObjectMeta::new().name(name).annotations(&annotations);

    let labels = BTreeMap::from([("app", "web")]);
    let port = ContainerPort::new().name("http").container_port(80);
    let pod = PodTemplateSpec::new()
        .metadata(ObjectMeta::new().labels(&labels))
        .spec(PodSpec::new().containers([Container::new().name("web").image(image).ports([port])]));
    let selector = LabelSelector::new().match_labels(&labels);
    let spec = DeploymentSpec::new().replicas(replicas).selector(selector).template(pod);
    let deployment = Deployment::new("web").metadata(named("web")).spec(spec).create();

    // The selector is an output of the deployment, so the service is created after it.
    let spec = ServiceSpec::new()
        .type_(ServiceSpecType::ClusterIp)
        .selector(deployment.spec().selector().match_labels())
        .ports([ServicePort::new().port(80).target_port("http")]);
    let service = Service::new("web").metadata(named("web")).spec(spec).create();

    let labels = BTreeMap::from([("app", "database")]);
    let mount = VolumeMount::new().name("data").mount_path("/data");
    let container = Container::new().name("database").image("valkey/valkey:9").volume_mounts([mount]);
    let pod =
        PodTemplateSpec::new().metadata(ObjectMeta::new().labels(&labels)).spec(PodSpec::new().containers([container]));
    let size = VolumeResourceRequirements::new().requests(map! { "storage" => "1Gi" });
    let claim = PersistentVolumeClaimType::new()
        .metadata(ObjectMeta::new().name("data"))
        .spec(PersistentVolumeClaimSpec::new().access_modes(["ReadWriteOnce"]).resources(size));
    let spec = StatefulSetSpec::new()
        .service_name("database")
        .selector(LabelSelector::new().match_labels(&labels))
        .template(pod)
        .volume_claim_templates([claim]);
    let database = StatefulSet::new("database").metadata(named("database")).spec(spec).create();

    Chart::new("banner").chart("./chart").values(object! { "text" => format!("Welcome to {}", stack.name()) }).create();

    // The provider's schema has no custom resource, so this one is untyped. The manifest defines its kind.
    let definitions = ConfigFile::new("backups").file("manifests/backups.yaml").create();
    Resource::custom("kubernetes:example.com/v1:Backup", "nightly")
        .input("apiVersion", "example.com/v1")
        .input("kind", "Backup")
        .input("metadata", object! { "name" => "nightly" })
        .input("spec", object! { "target" => database.metadata().name(), "schedule" => "0 3 * * *" })
        .options(|o| o.depends_on(&definitions))
        .create();

    stack.export("url", interpolate!("http://{}", service.metadata().name().required()));
    Ok(())
}
