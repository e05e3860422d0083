//! A cluster that one test has to itself, and a folder for its clients.
//!
//! With no kubelet and no controllers, no pod starts and a deleted namespace lingers. Helm needs
//! neither unless it is told to wait.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, iter, thread};

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::control_plane::ControlPlane;
use super::etcd::{Etcd, Snapshot};
use super::spares::Spares;
use super::{Args, Helm, HelmVersion, Outcome, dump, program, rows, run, run_with_input};

static SPARES: Spares<ControlPlane> = Spares::new();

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
    pub(super) const ALL: [Self; 4] = [Self::Admin, Self::Pipeline, Self::Operator, Self::Guest];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(super) fn group(self) -> &'static str {
        if matches!(self, Self::Guest) { "guests" } else { "system:masters" }
    }
}

pub struct Cluster {
    /// Taken only when this is dropped.
    plane: Option<ControlPlane>,
    /// Whether the control plane then goes to the next test, or is stopped.
    is_borrowed: bool,
    folder: TempDir,
    pub address: SocketAddr,
}

impl Cluster {
    /// The name of the context and of the cluster in every kubeconfig.
    pub const NAME: &str = "test";

    /// One with nothing in it, on the control plane of an earlier test if one is free.
    pub fn empty() -> Self {
        let spare = iter::from_fn(|| SPARES.take()).find_map(ControlPlane::emptied);
        let mut cluster = spare.map_or_else(Self::start, Self::on);
        cluster.is_borrowed = true;
        cluster
    }

    /// One on a control plane that is new, which takes some seconds, and stops when dropped.
    pub fn start() -> Self {
        Self::on(ControlPlane::start(Etcd::start()))
    }

    /// Another control plane, with the objects and resource versions that `snapshot` holds.
    pub fn from_snapshot(snapshot: &Snapshot) -> Self {
        Self::on(ControlPlane::start(Etcd::from_snapshot(snapshot)))
    }

    fn on(plane: ControlPlane) -> Self {
        let (folder, address) = (TempDir::new().unwrap(), plane.address);
        let cluster = Self { plane: Some(plane), is_borrowed: false, folder, address };
        for name in ["apiserver.crt", "apiserver.key"] {
            fs::copy(cluster.plane().path(name), cluster.path(name)).unwrap();
        }
        for user in User::ALL {
            cluster.write_kubeconfig(&user.name(), &cluster.plane().token(user));
        }
        cluster
    }

    fn plane(&self) -> &ControlPlane {
        self.plane.as_ref().unwrap()
    }

    fn plane_mut(&mut self) -> &mut ControlPlane {
        self.plane.as_mut().unwrap()
    }

    /// Kills the API server. etcd keeps the objects.
    pub fn stop_api_server(&mut self) {
        self.plane_mut().stop_api_server();
    }

    /// Starts the API server, at the same address every time, and waits until it is ready.
    pub fn start_api_server(&mut self) {
        self.plane_mut().start_api_server();
    }

    pub fn snapshot(&self) -> Snapshot {
        self.plane().etcd.snapshot()
    }

    /// Replaces etcd. The API server must be stopped first, as Kubernetes prescribes.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        assert!(!self.plane().is_running(), "the API server is running");
        self.plane_mut().etcd = Etcd::from_snapshot(snapshot);
    }

    pub fn resource_version(&self) -> u64 {
        let list = self.kubectl("get --raw /api/v1/secrets?limit=1").json();
        list["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap()
    }

    /// Lets all earlier resource versions expire, in etcd and in the API server's cache.
    pub fn forget_changes(&mut self) {
        self.plane().etcd.compact(self.resource_version());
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
        let inherited = env::vars_os().filter(|(name, _)| name == "PATH" || name == "GOGC");
        command.current_dir(&self.folder).env_clear().envs(inherited);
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
        let namespace = json!({"metadata": {"name": name}});
        let reply = self.plane().request(Method::POST, "/api/v1/namespaces", Some(&namespace));
        assert!(matches!(&reply, Some(reply) if [201, 409].contains(&reply.status)), "{reply:?}");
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

impl Drop for Cluster {
    fn drop(&mut self) {
        if let Some(plane) = self.plane.take()
            && self.is_borrowed
            && !thread::panicking()
            && let Some(janitor) = plane.janitor()
        {
            SPARES.keep(plane, janitor);
        }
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
