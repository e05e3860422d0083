//! A real etcd and kube-apiserver on loopback.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;

use reqwest::{Certificate, Client, Method};
use serde_json::Value;
use tempfile::TempDir;

use super::etcd::Etcd;
use super::spares::Janitor;
use super::wait::PATIENCE;
use super::{Reply, Server, User, free_address, program, send};

/// Takes some seconds to start. Dropping it stops both servers and removes their files.
pub(super) struct ControlPlane {
    // Fields are dropped in this order.
    api_server: Option<Server>,
    pub etcd: Etcd,
    folder: TempDir,
    pub address: SocketAddr,
    secret: u64,
    /// etcd's revision once the API server had made its own objects.
    empty_at: u64,
}

impl ControlPlane {
    pub fn start(etcd: Etcd) -> Self {
        let mut plane = Self {
            api_server: None,
            etcd,
            folder: TempDir::new().unwrap(),
            address: free_address(),
            secret: getrandom::u64().unwrap(),
            empty_at: 0,
        };
        let line = |user: User| {
            format!("{},{name},{name},{}\n", plane.token(user), user.group(), name = user.name())
        };
        fs::write(plane.path("tokens.csv"), User::ALL.map(line).concat()).unwrap();
        plane.start_api_server();
        plane.empty_at = plane.etcd.revision();
        plane
    }

    pub fn token(&self, user: User) -> String {
        format!("{:016x}", self.secret ^ user as u64)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn is_running(&self) -> bool {
        self.api_server.is_some()
    }

    pub fn stop_api_server(&mut self) {
        self.api_server = None;
    }

    pub fn start_api_server(&mut self) {
        let mut command = program("kube-apiserver");
        command.current_dir(&self.folder).args([
            &format!("--etcd-servers=http://{}", self.etcd.address),
            &format!("--secure-port={}", self.address.port()),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            // Resource versions expire only when a test says so.
            "--etcd-compaction-interval=0",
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
        let answers =
            |path| self.request(Method::GET, path, None).is_some_and(|it| it.status == 200);
        let paths = ["/readyz", "/api/v1/namespaces/default", "/api/v1/namespaces/kube-system"];
        server.wait_until("the API server is ready", || paths.into_iter().all(answers));
        self.api_server = Some(server);
    }

    /// Asks as the admin, at much less cost than kubectl. `None` if no reply came.
    pub fn request(&self, method: Method, path: &str, body: Option<&Value>) -> Option<Reply> {
        let trusted =
            Certificate::from_pem_bundle(&fs::read(self.path("apiserver.crt")).ok()?).ok()?;
        let reply = send(|_| {
            let client = Client::builder().no_proxy().tls_certs_only(trusted).timeout(PATIENCE);
            let url = format!("https://{}{path}", self.address);
            let request = client.build().unwrap().request(method, url);
            body.into_iter()
                .fold(request.bearer_auth(self.token(User::Admin)), |it, body| it.json(body))
        });
        reply.ok()
    }

    /// Removes all that was created since the start. That is done in etcd, since no controller
    /// would finish the deletion of a namespace or a claim.
    ///
    /// `None` if a custom resource was defined, which discovery would go on listing for a while.
    pub fn emptied(self) -> Option<Self> {
        let keys = self.etcd.keys_created_after(self.empty_at);
        if keys.iter().any(|key| key.contains("/customresourcedefinitions/")) {
            return None;
        }
        self.etcd.delete(&keys);
        Some(self)
    }

    /// `None` if the API server is stopped.
    pub fn janitor(&self) -> Option<Janitor> {
        let pids = [self.api_server.as_ref()?.pid(), self.etcd.server.pid()];
        Some(Janitor::new("KILL", &pids, &[self.folder.path(), self.etcd.folder.path()]))
    }
}
