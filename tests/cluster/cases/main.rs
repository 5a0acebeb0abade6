//! A cluster, as its operator and its tenants use it. `proof` has the faults of workers.

mod manual;
mod moving;
mod outages;
mod quotas;
mod serving;
mod starting;
mod team;

use wardian_cluster_tests::{Cluster, Node};
use wardian_service_tests::{Hold, Operator, Site, Team};

/// Two API servers and a worker, with one tenant.
struct Scene {
    worker: Node,
    servers: [Node; 2],
    cluster: Cluster,
    operator: Operator,
    /// The tenant, through each API server.
    here: Team,
    there: Team,
    hold: Hold,
}

impl Scene {
    async fn start(concurrency: usize) -> Self {
        let cluster = Cluster::start(Site::default());
        let servers = ["api 1", "api 2"].map(|it| cluster.api_server(it));
        let worker = cluster.worker("worker", concurrency);
        let operator = cluster.operator(&servers[0]).await;
        let here = operator.team("red", &cluster.site.usual_settings()).await;
        let there = here.through(&servers[1].url).await;
        let hold = Hold::new(&cluster.site, "hold");
        Self { worker, servers, cluster, operator, here, there, hold }
    }
}
