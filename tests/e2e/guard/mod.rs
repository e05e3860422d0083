//! The guard, as the API server's webhook and as a server by itself.

mod chart;
mod listeners;
mod requests;
mod upgrades;

use std::net::SocketAddr;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{
    Cluster, Daemon, HelmVersion, Logbook, eventually, free_address, program, repository, run,
};

/// A cluster, and a daemon whose guard has the certificate `guard.crt`.
struct Guarded {
    daemon: Daemon,
    address: SocketAddr,
    logbook: Logbook,
    cluster: Cluster,
}

/// Writes `NAME.crt`, which is its own authority, and `NAME.key`.
pub fn certify(logbook: &Logbook, name: &str) {
    let line = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN={name} -out {name}.crt -keyout {name}.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    );
    run(program("openssl").args(line.split(' ')).current_dir(logbook.path(""))).success();
}

impl Guarded {
    /// The certificate `client.crt` is there for `flags` to name.
    fn start(flags: &str, policy: &str) -> Self {
        let cluster = Cluster::empty().with_chart();
        let (logbook, address) = (Logbook::on(&cluster), free_address());
        certify(&logbook, "guard");
        certify(&logbook, "client");
        logbook.write("policy.yaml", policy);
        let daemon = logbook.serve(format!(
            "{flags} --config policy.yaml --guard-listen {address} --guard-cert guard.crt --guard-key guard.key"
        ));
        Self { daemon, address, logbook, cluster }
    }

    /// Registers the chart's own webhook, but at a URL on loopback, and waits until the API server
    /// calls it.
    fn registered(self) -> Self {
        let chart = repository("deploy/chart");
        let rendered = self.cluster.helm(HelmVersion::V4, "logbook").run([
            "template",
            "logbook",
            chart.to_str().unwrap(),
            "--set=guard.enabled=true",
            "--show-only=templates/guard.yaml",
        ]);
        let documents: Vec<Value> = serde_saphyr::from_multiple(&rendered).unwrap();
        let mut webhook = documents
            .into_iter()
            .find(|object| object["kind"] == "ValidatingWebhookConfiguration")
            .unwrap();
        let authority = std::fs::read(self.logbook.path("guard.crt")).unwrap();
        for entry in webhook["webhooks"].as_array_mut().unwrap() {
            entry["clientConfig"] = json!({
                "url": format!("https://{}/validate", self.address),
                "caBundle": BASE64_STANDARD.encode(&authority),
            });
        }
        self.cluster.create(&[webhook]);

        let probe = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"generateName": "probe-", "labels": {"owner": "helm"}}});
        eventually("the API server calls the guard", || {
            self.cluster.create(std::slice::from_ref(&probe));
            (self.answered("exempt") > 0.0).then_some(())
        });
        self
    }

    fn answered(&self, outcome: &str) -> f64 {
        self.daemon.metrics().sum("guard_requests_total", &[("outcome", outcome)])
    }

    /// Waits until that revision of `app` is on record as deployed.
    fn catch_up(&self, namespace: &str, revision: u32) {
        let labels = [("namespace", namespace), ("release", "app")];
        eventually("the revision is on record", || {
            let metrics = self.daemon.metrics();
            let is_deployed = metrics
                .find("release_info", &[labels[0], labels[1], ("status", "deployed")])
                .is_some();
            (is_deployed && metrics.sum("release_revision", &labels) == f64::from(revision))
                .then_some(())
        });
    }
}
