//! A real control plane on loopback: etcd and kube-apiserver.
//!
//! With no kubelet and no controllers, no pod starts and a deleted namespace lingers. Helm needs
//! neither unless it is told to wait.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::etcd::{Etcd, Snapshot};
use super::{
    Args, Helm, HelmVersion, Outcome, Server, dump, free_address, program, rows, run,
    run_with_input,
};

/// Someone whom the API server knows by this name, in lower case.
#[derive(Clone, Copy, Debug)]
pub enum User {
    Admin,
    /// May do anything, like the admin.
    Pipeline,
    /// May do anything, like the admin.
    Operator,
    /// May do nothing until a role is bound to `guest`.
    Guest,
}

impl User {
    const ALL: [Self; 4] = [Self::Admin, Self::Pipeline, Self::Operator, Self::Guest];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn group(self) -> &'static str {
        if matches!(self, Self::Guest) { "guests" } else { "system:masters" }
    }
}

/// Takes some seconds to start. Dropping it stops both servers and removes their files.
pub struct Cluster {
    // Fields are dropped in this order.
    api_server: Option<Server>,
    etcd: Etcd,
    folder: TempDir,
    pub address: SocketAddr,
}

impl Cluster {
    /// The name of the context and of the cluster in every kubeconfig.
    pub const NAME: &str = "test";

    pub fn start() -> Self {
        Self::on(Etcd::start())
    }

    /// Another control plane, with the objects and resource versions that `snapshot` holds.
    pub fn from_snapshot(snapshot: &Snapshot) -> Self {
        Self::on(Etcd::from_snapshot(snapshot))
    }

    fn on(etcd: Etcd) -> Self {
        let folder = TempDir::new().unwrap();
        let mut cluster = Self { api_server: None, etcd, folder, address: free_address() };
        let mut tokens = String::new();
        for user in User::ALL {
            let (name, token) = (user.name(), format!("{:016x}", getrandom::u64().unwrap()));
            tokens += &format!("{token},{name},{name},{}\n", user.group());
            cluster.write_kubeconfig(&name, &token);
        }
        cluster.write("tokens.csv", tokens);
        cluster.start_api_server();
        cluster
    }

    /// Kills the API server. etcd keeps the objects.
    pub fn stop_api_server(&mut self) {
        self.api_server = None;
    }

    /// Starts the API server, at the same address every time, and waits until it is ready.
    pub fn start_api_server(&mut self) {
        let mut command = program("kube-apiserver");
        command.current_dir(&self.folder).args([
            &format!("--etcd-servers=http://{}", self.etcd.address),
            &format!("--secure-port={}", self.address.port()),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--cert-dir=.",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            // The key that it makes for its own certificate also serves to sign tokens.
            "--service-account-key-file=apiserver.key",
            "--service-account-signing-key-file=apiserver.key",
            "--service-account-issuer=https://localhost",
            "--service-cluster-ip-range=10.0.0.0/16",
            "--disable-admission-plugins=ServiceAccount",
        ]);
        let mut server = Server::start(&mut command, &self.path("kube-apiserver.log"));
        let answers = |path| self.kubectl(["get", "--raw", path]).code == Some(0);
        server.wait_until("the API server is ready", || {
            answers("/readyz") && answers("/api/v1/namespaces/default")
        });
        self.api_server = Some(server);
    }

    pub fn snapshot(&self) -> Snapshot {
        self.etcd.snapshot()
    }

    /// Replaces etcd. The API server must be stopped first, as Kubernetes prescribes.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        assert!(self.api_server.is_none(), "the API server is running");
        self.etcd = Etcd::from_snapshot(snapshot);
    }

    pub fn resource_version(&self) -> u64 {
        let list = self.kubectl("get --raw /api/v1/secrets?limit=1").json();
        list["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap()
    }

    /// Lets all earlier resource versions expire, in etcd and in the API server's cache.
    pub fn forget_changes(&mut self) {
        self.etcd.compact(self.resource_version());
        self.stop_api_server();
        self.start_api_server();
    }

    /// A path in the folder that Helm and kubectl run in.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file that Helm and kubectl can refer to as `name`.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The admin's kubeconfig. Each kubeconfig is JSON, for tests that want to alter a copy.
    pub fn kubeconfig(&self) -> PathBuf {
        self.kubeconfig_of(User::Admin)
    }

    pub fn kubeconfig_of(&self, user: User) -> PathBuf {
        self.path(&format!("{}.kubeconfig", user.name()))
    }

    /// A kubeconfig with a token of a ServiceAccount that exists.
    pub fn kubeconfig_of_service_account(&self, namespace: &str, name: &str) -> PathBuf {
        let token = self.kubectl(["create", "token", name, "-n", namespace]).success();
        self.write_kubeconfig(&format!("{namespace}.{name}"), token.trim())
    }

    fn write_kubeconfig(&self, user: &str, token: &str) -> PathBuf {
        let cluster = json!({"server": format!("https://{}", self.address), "certificate-authority": self.path("apiserver.crt")});
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": Self::NAME,
            "clusters": [{"name": Self::NAME, "cluster": cluster}],
            "users": [{"name": user, "user": {"token": token}}],
            "contexts": [{"name": Self::NAME, "context": {"cluster": Self::NAME, "user": user}}],
        });
        self.write(&format!("{user}.kubeconfig"), config.to_string())
    }

    /// A client program that acts as the admin, with none of the caller's settings.
    pub(super) fn client(&self, name: &str) -> Command {
        let mut command = program(name);
        command
            .current_dir(&self.folder)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.folder.path()).env("KUBECONFIG", self.kubeconfig());
        command
    }

    pub fn kubectl(&self, args: impl Args) -> Outcome {
        run(self.client("kubectl").args(args.words()))
    }

    pub fn kubectl_with_input(&self, args: impl Args, input: impl AsRef<[u8]>) -> Outcome {
        run_with_input(self.client("kubectl").args(args.words()), input)
    }

    /// Creates objects, such as the Secrets of a [`Release`](super::Release).
    #[track_caller]
    pub fn create(&self, objects: &[Value]) {
        self.kubectl_with_input("create --validate=false -f -", dump(objects)).success();
    }

    /// Creates a namespace, unless it exists.
    pub fn namespace(&self, name: &str) {
        let outcome = self.kubectl(["create", "namespace", name]);
        if !outcome.stderr.contains("AlreadyExists") {
            outcome.success();
        }
    }

    /// Helm, acting as the admin in `namespace`, which is created if need be.
    pub fn helm(&self, version: HelmVersion, namespace: &str) -> Helm<'_> {
        self.namespace(namespace);
        Helm::new(self, version, namespace)
    }

    /// Helm's Secrets in all namespaces.
    pub fn release_secrets(&self) -> Vec<Value> {
        rows(&self.kubectl("get secrets -A -l owner=helm -o json --show-managed-fields").json()["items"]).to_vec()
    }
}

/// A kubeconfig with a context of the given name for each cluster's admin.
pub fn joint_kubeconfig(clusters: &[(&str, &Cluster)]) -> String {
    let mut joint = json!({"clusters": [], "users": [], "contexts": []});
    for (name, cluster) in clusters {
        let own: Value = serde_json::from_slice(&fs::read(cluster.kubeconfig()).unwrap()).unwrap();
        for (kind, entry) in [
            ("cluster", &own["clusters"][0]["cluster"]),
            ("user", &own["users"][0]["user"]),
            ("context", &json!({"cluster": name, "user": name})),
        ] {
            let list = joint[format!("{kind}s")].as_array_mut().unwrap();
            list.push(json!({"name": name, kind: entry}));
        }
    }
    joint.to_string()
}
