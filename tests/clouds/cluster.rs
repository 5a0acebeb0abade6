//! A Kubernetes control plane on loopback, with no nodes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use wardian_harness::Running;

use crate::{free_port, installed};

const TOKEN: &str = "only-for-tests";

/// Prints the body of a GET. The arguments are the URL, the certificate and the token.
const GET: &str = "import requests, sys; _, url, ca, token = sys.argv; \
                   print(requests.get(url, verify=ca, headers={'Authorization': 'Bearer ' + token}).text)";

pub struct Cluster {
    /// They are killed in this order.
    _processes: Vec<Running>,
    folder: TempDir,
    port: u16,
}

impl Cluster {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let start = |program: &Path, arguments: &str| {
            Running::start(Command::new(program).env_clear().args(arguments.split_whitespace()).current_dir(&folder))
        };
        let certificate = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=cluster -keyout key.pem -out cluster.pem \
                           -addext subjectAltName=IP:127.0.0.1,IP:0.0.0.0";
        start("/usr/bin/openssl".as_ref(), certificate).finish().assert_ok();
        fs::write(folder.path().join("tokens.csv"), format!("{TOKEN},admin,1,system:masters\n")).unwrap();

        let [clients, peers] = [(); 2].map(|()| format!("http://127.0.0.1:{}", free_port()));
        let etcd = format!(
            "--listen-client-urls={clients} --advertise-client-urls={clients} --listen-peer-urls={peers} \
             --initial-advertise-peer-urls={peers} --initial-cluster=default={peers}"
        );
        let etcd = start(&installed("kubernetes/bin/etcd"), &etcd);
        let port = free_port();
        let api = format!(
            "--etcd-servers={clients} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port} \
             --endpoint-reconciler-type=none --tls-cert-file=cluster.pem --tls-private-key-file=key.pem \
             --token-auth-file=tokens.csv --authorization-mode=RBAC --service-cluster-ip-range=10.96.0.0/16 \
             --service-account-issuer=https://cluster.invalid --service-account-key-file=key.pem \
             --service-account-signing-key-file=key.pem"
        );
        let mut api = start(&installed("kubernetes/bin/kube-apiserver"), &api);
        let mut cluster = Self { _processes: Vec::new(), folder, port };
        api.wait_until("the API server is ready", |_| cluster.fetch("/readyz").trim() == "ok");

        // These make a StatefulSet's volume claims, and finish deletions.
        fs::write(cluster.kubeconfig_path(), cluster.kubeconfig(&cluster.address())).unwrap();
        let mut controllers = Command::new(installed("kubernetes/bin/kube-controller-manager"));
        controllers
            .env_clear()
            .args(["--secure-port=0", "--leader-elect=false", "--kubeconfig"])
            .arg(cluster.kubeconfig_path());
        controllers.arg("--controllers=deployment,replicaset,statefulset,serviceaccount,garbagecollector");
        cluster._processes = vec![Running::start(&mut controllers), api, etcd];
        cluster
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// The same server, by a name for loopback that a provider does not know as one, and so sends to its proxy.
    pub fn address_for_proxy(&self) -> String {
        format!("0.0.0.0:{}", self.port)
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("cluster.pem")
    }

    pub fn kubeconfig_path(&self) -> PathBuf {
        self.folder.path().join("kubeconfig")
    }

    pub fn kubeconfig(&self, address: &str) -> String {
        let cluster = json!({"server": format!("https://{address}"), "certificate-authority": self.certificate()});
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": TOKEN}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        });
        config.to_string()
    }

    /// An object in the default namespace, such as `apps/v1` and `deployments/web`. It is null if there is none.
    pub fn get(&self, group: &str, name: &str) -> Json {
        let root = if group == "v1" { "api" } else { "apis" };
        let object = serde_json::from_str::<Json>(&self.fetch(&format!("/{root}/{group}/namespaces/default/{name}")));
        object.ok().filter(|object| object["kind"] != "Status").unwrap_or_default()
    }

    fn fetch(&self, path: &str) -> String {
        let mut python = Command::new(installed("python/bin/python"));
        python
            .env_clear()
            .args(["-c", GET, &format!("https://{}{path}", self.address())])
            .arg(self.certificate())
            .arg(TOKEN);
        Running::start(&mut python).finish().stdout
    }
}
