//! Real Prometheus and Alertmanager, set up from the chart, and a webhook that receives their
//! notifications.

use std::fs;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::chart::rendered;
use crate::support::{Daemon, Server, eventually, free_address, get, program, rows, send};

/// The namespace whose critical alerts go to the webhook.
pub const ON_CALL_FOR: &str = "shop";

pub struct Monitoring {
    _servers: [Server; 2],
    webhook: Webhook,
    prometheus: SocketAddr,
    folder: TempDir,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scrape {
    AsTheChartAsks,
    /// Without honouring labels, so that `namespace` is the daemon's own.
    AsOnOpenShift,
}

impl Monitoring {
    /// Waits until `daemon` is scraped and an alert would be delivered.
    pub fn start(daemon: &Daemon, scrape: Scrape) -> Self {
        let (folder, webhook) = (TempDir::new().unwrap(), Webhook::start());
        let (prometheus, alertmanager) = (free_address(), free_address());
        let rules = rendered(
            "prometheusrule",
            &format!("prometheusRule.enabled=true,web.url={}", daemon.url("")),
        );
        for (name, content) in [
            ("rules.yaml", rules["spec"].clone()),
            ("prometheus.yaml", prometheus_config(alertmanager, scrape)),
            ("alertmanager.yaml", alertmanager_config(webhook.address, scrape)),
            ("targets.json", json!([])),
        ] {
            fs::write(folder.path().join(name), content.to_string()).unwrap();
        }
        let start = |name: &str, address: SocketAddr, flags: &[&str]| {
            let mut command = program(name);
            command.current_dir(&folder).args(flags);
            command.args([
                format!("--config.file={name}.yaml"),
                format!("--web.listen-address={address}"),
            ]);
            let mut server =
                Server::start(&mut command, &folder.path().join(format!("{name}.log")));
            let url = format!("http://{address}/-/ready");
            server.wait_until("it is ready", || get(&url).is_ok_and(|reply| reply.status == 200));
            server
        };
        let servers = [
            start(
                "alertmanager",
                alertmanager,
                &["--storage.path=alertmanager", "--cluster.listen-address="],
            ),
            start("prometheus", prometheus, &["--storage.tsdb.path=prometheus"]),
        ];
        let monitoring = Self { _servers: servers, webhook, prometheus, folder };
        eventually("Prometheus knows Alertmanager", || {
            monitoring.api("alertmanagers", &[])["activeAlertmanagers"].get(0).cloned()
        });
        monitoring.scrape(daemon);
        monitoring
    }

    /// Makes `daemon` the one target, labelled as the Prometheus Operator labels a pod, and waits
    /// for a scrape.
    pub fn scrape(&self, daemon: &Daemon) {
        let labels = json!({"namespace": "ops", "pod": format!("logbook-{}", daemon.pid())});
        let targets = json!([{"targets": [daemon.metrics_address], "labels": labels}]);
        fs::write(self.folder.path().join("targets.json"), targets.to_string()).unwrap();
        self.wait_for(&format!("up{{pod={}}} == 1", labels["pod"]));
    }

    /// The `data` of an answer from Prometheus's API.
    #[track_caller]
    pub fn api(&self, path: &str, parameters: &[(&str, &str)]) -> Value {
        let url = format!("http://{}/api/v1/{path}", self.prometheus);
        let reply = send(|client| client.get(url).query(parameters)).unwrap();
        assert_eq!(reply.status, 200, "{parameters:?}: {}", reply.body);
        reply.json()["data"].take()
    }

    #[track_caller]
    pub fn query(&self, expression: &str) -> Vec<Value> {
        rows(&self.api("query", &[("query", expression)])["result"]).to_vec()
    }

    /// Waits until `expression` has a result, and gives its first series.
    #[track_caller]
    pub fn wait_for(&self, expression: &str) -> Value {
        eventually(&format!("there is {expression}"), || self.query(expression).into_iter().next())
    }

    /// The alerts of all notifications so far, once there are `count` or more.
    #[track_caller]
    pub fn notified(&self, count: usize) -> Vec<Value> {
        eventually(&format!("notification {count} has come"), || {
            Some(self.webhook.alerts.lock().unwrap().clone()).filter(|alerts| alerts.len() >= count)
        })
    }
}

fn prometheus_config(alertmanager: SocketAddr, scrape: Scrape) -> Value {
    let monitor = rendered("servicemonitor", "serviceMonitor.enabled=true");
    let is_asked_to_honor = monitor["spec"]["endpoints"][0]["honorLabels"] == true;
    json!({
        "global": {"scrape_interval": "2s", "evaluation_interval": "1s"},
        "rule_files": ["rules.yaml"],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": [alertmanager]}]}]},
        "scrape_configs": [{
            "job_name": "logbook",
            "honor_labels": is_asked_to_honor && scrape == Scrape::AsTheChartAsks,
            "file_sd_configs": [{"files": ["targets.json"], "refresh_interval": "1s"}],
        }],
    })
}

fn alertmanager_config(webhook: SocketAddr, scrape: Scrape) -> Value {
    let label = if scrape == Scrape::AsOnOpenShift { "release_namespace" } else { "namespace" };
    json!({
        "route": {
            "receiver": "nobody",
            "group_by": ["alertname", "id"],
            "group_wait": "0s",
            "group_interval": "1s",
            "routes": [{"receiver": "on-call", "matchers": ["severity=critical", format!("{label}={ON_CALL_FOR}")]}],
        },
        "receivers": [{"name": "nobody"}, {"name": "on-call", "webhook_configs": [{"url": format!("http://{webhook}/")}]}],
    })
}

struct Webhook {
    address: SocketAddr,
    alerts: Arc<Mutex<Vec<Value>>>,
    _runtime: Runtime,
}

impl Webhook {
    fn start() -> Self {
        let (runtime, alerts) = (Runtime::new().unwrap(), Arc::new(Mutex::new(Vec::new())));
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, received) = (listener.local_addr().unwrap(), alerts.clone());
        let receive = move |Json(notification): Json<Value>| async move {
            received.lock().unwrap().extend_from_slice(rows(&notification["alerts"]));
        };
        runtime.spawn(axum::serve(listener, Router::new().route("/", post(receive))).into_future());
        Self { address, alerts, _runtime: runtime }
    }
}
