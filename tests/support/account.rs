//! A ServiceAccount that stands for a member of a team.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Cluster, Daemon, Logbook, Reply, send};

pub struct Account {
    /// As the API server names it.
    pub user: String,
    pub kubeconfig: PathBuf,
    pub token: String,
}

impl Cluster {
    /// One with a Role for these verbs of helm-logbook's in its own namespace.
    pub fn account(&self, namespace: &str, name: &str, verbs: &[&str]) -> Account {
        self.kubectl(["create", "serviceaccount", name, "-n", namespace]).success();
        let user = format!("system:serviceaccount:{namespace}:{name}");
        self.grant(("User", &user), namespace, verbs);
        Account::new(user, self.kubeconfig_of_service_account(namespace, name))
    }

    /// Makes a Role and its binding, each called `logbook-` and the end of the subject's name.
    pub fn grant(&self, (kind, subject): (&str, &str), namespace: &str, verbs: &[&str]) {
        const RBAC: &str = "rbac.authorization.k8s.io";
        let name = format!("logbook-{}", subject.rsplit(':').next().unwrap());
        let metadata = json!({"name": name, "namespace": namespace});
        let role = json!({
            "apiVersion": format!("{RBAC}/v1"),
            "kind": "Role",
            "metadata": metadata,
            "rules": [{"apiGroups": ["helm-logbook"], "resources": ["releases"], "verbs": verbs}],
        });
        let binding = json!({
            "apiVersion": format!("{RBAC}/v1"),
            "kind": "RoleBinding",
            "metadata": metadata,
            "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": name},
            "subjects": [{"apiGroup": RBAC, "kind": kind, "name": subject}],
        });
        self.create(&[role, binding]);
    }

    pub fn admin(&self) -> Account {
        Account::new("admin".into(), self.kubeconfig())
    }
}

impl Account {
    fn new(user: String, kubeconfig: PathBuf) -> Self {
        let config: Value = serde_json::from_slice(&fs::read(&kubeconfig).unwrap()).unwrap();
        let token = config["users"][0]["user"]["token"].as_str().unwrap().into();
        Self { user, kubeconfig, token }
    }

    pub fn get(&self, url: &str) -> Reply {
        send(|client| client.get(url).bearer_auth(&self.token)).unwrap()
    }

    /// A command line that asks `daemon` as this account.
    pub fn laptop(&self, daemon: &Daemon) -> Logbook {
        Logbook::new()
            .env("KUBECONFIG", &self.kubeconfig)
            .env("HELM_LOGBOOK_SERVER", daemon.url(""))
            .env("HELM_LOGBOOK_KUBECONFIG_TOKEN", "true")
    }
}
