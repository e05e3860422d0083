//! A real PostgreSQL on loopback.

use std::fs;
use std::net::SocketAddr;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::{Outcome, Server, free_address, program, run};

const NOBODY: u32 = 65534;

/// Dropping it stops the server and removes its files.
pub struct Postgres {
    server: Option<Server>,
    address: SocketAddr,
    folder: TempDir,
}

impl Postgres {
    /// Of the role `postgres`.
    pub const PASSWORD: &str = "not-the-real-owner-password";

    pub fn start() -> Self {
        let mut postgres = Self::stopped();
        postgres.start_again(&[]);
        postgres
    }

    /// It sorts as people do, unlike SQLite.
    pub fn stopped() -> Self {
        let postgres =
            Self { server: None, address: free_address(), folder: TempDir::new().unwrap() };
        postgres.give(postgres.folder.path());
        let password = postgres.write("password", Self::PASSWORD);
        let mut initdb = postgres.as_its_user("initdb");
        initdb.args(["data", "--no-sync", "--username=postgres", "--auth=scram-sha-256"]);
        initdb.args(["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]);
        run(initdb.arg("--pwfile").arg(password)).success();
        postgres
    }

    /// Writes a file that only the server may read.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> std::path::PathBuf {
        let file = self.folder.path().join(name);
        fs::write(&file, content).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        self.give(&file);
        file
    }

    /// PostgreSQL refuses to run as root.
    fn user(&self) -> Option<u32> {
        let is_root = tempfile::tempfile().unwrap().metadata().unwrap().uid() == 0;
        is_root.then_some(NOBODY)
    }

    fn give(&self, path: &Path) {
        chown(path, self.user(), self.user()).unwrap();
    }

    fn as_its_user(&self, name: &str) -> Command {
        let mut command = program(name);
        if let Some(user) = self.user() {
            command.uid(user).gid(user);
        }
        command.current_dir(&self.folder);
        command
    }

    /// At the same address, with more `settings` such as `ssl=on`.
    pub fn start_again(&mut self, settings: &[&str]) {
        let mut command = self.as_its_user("postgres");
        command.args(["-D", "data", "-k", "", "-h", "127.0.0.1", "-p", &self.port()]);
        command.args(settings.iter().flat_map(|setting| ["-c", setting]));
        let mut server = Server::start(&mut command, &self.folder.path().join("postgres.log"));
        server
            .wait_until("PostgreSQL answers", || self.psql(&self.url(), "SELECT").code == Some(0));
        self.server = Some(server);
    }

    /// PgBouncer in front of it, with its defaults, and the owner's URL there.
    pub fn behind_pgbouncer(&self) -> (Server, String) {
        let address = free_address();
        self.write("users.txt", format!("\"postgres\" \"{}\"\n", Self::PASSWORD));
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users.txt\n",
            self.port(),
            address.port()
        );
        let mut command = self.as_its_user("pgbouncer");
        command.arg(self.write("pgbouncer.ini", settings));
        let mut server = Server::start(&mut command, &self.folder.path().join("pgbouncer.log"));
        let url = self.url().replace(&self.address.to_string(), &address.to_string());
        server.wait_until("PgBouncer answers", || self.psql(&url, "SELECT").code == Some(0));
        (server, url)
    }

    /// Every process ends at once, with no checkpoint, as in a crash.
    pub fn crash(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.signal("QUIT");
            server.wait_for_exit();
        }
    }

    pub fn port(&self) -> String {
        self.address.port().to_string()
    }

    /// Of its owner.
    pub fn url(&self) -> String {
        self.url_of("postgres", Self::PASSWORD)
    }

    pub fn url_of(&self, role: &str, password: &str) -> String {
        format!("postgres://{role}:{password}@{}/postgres", self.address)
    }

    /// Prints rows with `|` between their cells.
    pub fn psql(&self, url: &str, sql: &str) -> Outcome {
        run(program("psql").args([url, "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", sql]))
    }

    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        self.psql(&self.url(), sql).success().trim_end().into()
    }

    pub fn dump(&self) -> String {
        run(program("pg_dump").args([&self.url(), "--no-owner"])).success()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // Killing only the first process would leave the others.
        if !std::thread::panicking() {
            self.crash();
        } else if let Some(server) = &self.server {
            server.signal("QUIT");
        }
    }
}
