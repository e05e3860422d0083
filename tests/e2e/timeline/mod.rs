//! What runs, and what pages, when a release's Secrets go back in time.

mod model;
mod restores;

use serde_json::{Value, json};

use crate::support::{Cluster, Daemon, Helm, HelmVersion, Logbook, dump, eventually_eq, rows};

const INSTALL: &str = "install app chart -f prod.yaml";
const HOTFIX: &str = "upgrade app chart --set image.tag=1.4.1";

/// The release `app` in a namespace of its own, and a daemon that may be watching it.
struct Watched<'a> {
    cluster: &'a Cluster,
    helm: Helm<'a>,
    logbook: Logbook,
    daemon: Option<Daemon>,
}

impl<'a> Watched<'a> {
    fn new(cluster: &'a Cluster, version: HelmVersion, namespace: &str) -> Self {
        let logbook = Logbook::on(cluster).env("HELM_LOGBOOK_NAMESPACE", namespace);
        let helm = cluster.helm(version, namespace);
        Self { cluster, helm, daemon: Some(logbook.serve("")), logbook }
    }

    fn stop(&mut self) {
        self.daemon.take().iter_mut().for_each(|daemon| _ = daemon.terminate());
    }

    fn start(&mut self) {
        self.daemon.get_or_insert_with(|| self.logbook.serve(""));
    }

    /// Helm's Secrets, as a backup tool keeps them.
    fn backup(&self) -> Vec<Value> {
        let list = format!("get secrets -n {} -l owner=helm -o json", self.helm.namespace);
        let mut secrets = rows(&self.cluster.kubectl(list).json()["items"]).to_vec();
        for metadata in secrets.iter_mut().map(|secret| &mut secret["metadata"]) {
            let [name, namespace, labels] = ["name", "namespace", "labels"].map(|it| &metadata[it]);
            *metadata = json!({"name": name, "namespace": namespace, "labels": labels});
        }
        secrets
    }

    fn restore(&self, backup: &[Value]) {
        let delete = format!("delete secrets -n {} -l owner=helm", self.helm.namespace);
        self.cluster.kubectl(delete).success();
        if !backup.is_empty() {
            self.cluster.kubectl_with_input("create -f -", dump(backup)).success();
        }
    }

    /// The answer to a question, or null if there is none.
    fn ask(&self, question: &str) -> Value {
        let outcome = self.logbook.run(format!("{question} -o json"));
        if outcome.code == Some(2) { Value::Null } else { outcome.json() }
    }

    /// Waits until these revisions, and no others, have a critical loss that is open.
    #[track_caller]
    fn await_pages(&self, revisions: &[u32]) {
        eventually_eq(json!(revisions), || {
            let open = self.ask("findings");
            let pages = rows(&open).iter().filter(|finding| finding["severity"] == "critical");
            pages.map(|page| page["revision"].clone()).collect()
        });
    }

    /// Waits until the current revision and the values in force are Helm's.
    #[track_caller]
    fn await_agreement(&self) {
        let history = self.helm.try_run("history app -o json");
        let history = if history.code == Some(0) { history.json() } else { json!([]) };
        let deployed = rows(&history).iter().rfind(|revision| revision["status"] == "deployed");
        let values_of =
            |revision: &Value| self.helm.values(format!("app --revision {}", revision["revision"]));
        let current = rows(&history).last().filter(|last| last["status"] != "uninstalled");
        // Helm 3 leaves it so if it uninstalls from a later revision that failed.
        let deployed = deployed.filter(|_| current.is_some());
        let current = current.map(|it| json!([it["revision"], it["status"], values_of(it)]));
        eventually_eq((current, deployed.map(values_of)), || {
            let release = &self.ask("releases")[0];
            let is_installed = !release.is_null() && release["uninstalled_at"].is_null();
            let current = json!([release["revision"], release["status"], self.ask("values app")]);
            let in_force = self.ask(&format!("values app --at {}", jiff::Timestamp::now()));
            (is_installed.then_some(current), Some(in_force).filter(|values| !values.is_null()))
        });
    }
}
