//! A real PostgreSQL on loopback.

use std::net::SocketAddr;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use tempfile::TempDir;

use super::spares::{Janitor, Spares};
use super::{Outcome, Server, free_address, program, run, run_with_input};

const NOBODY: u32 = 65534;

static SPARES: Spares<Instance> = Spares::new();

pub struct Postgres {
    /// Taken only when this is dropped.
    instance: Option<Instance>,
    /// Whether the server then goes to the next test, or is stopped.
    is_borrowed: bool,
}

/// Dropping it stops the server and removes its files.
struct Instance {
    server: Option<Server>,
    address: SocketAddr,
    folder: TempDir,
}

impl Postgres {
    /// Of the role `postgres`.
    pub const PASSWORD: &str = "not-the-real-owner-password";

    /// One with no data and no other role, on the server of an earlier test if one is free.
    pub fn empty() -> Self {
        let Some(spare) = SPARES.take() else {
            let mut postgres = Self::start();
            postgres.is_borrowed = true;
            return postgres;
        };
        let postgres = Self { instance: Some(spare), is_borrowed: true };
        let script = r"
            \connect template1
            DROP DATABASE postgres WITH (FORCE);
            CREATE DATABASE postgres;
            SELECT format('DROP ROLE %I', rolname) FROM pg_roles WHERE rolname !~ '^(pg_|postgres$)' \gexec
        ";
        postgres.load(script);
        postgres
    }

    /// A server that is new, and stops when dropped.
    pub fn start() -> Self {
        let mut postgres = Self::stopped();
        postgres.start_again(&[]);
        postgres
    }

    /// It sorts as people do, unlike SQLite.
    pub fn stopped() -> Self {
        let instance =
            Instance { server: None, address: free_address(), folder: TempDir::new().unwrap() };
        let postgres = Self { instance: Some(instance), is_borrowed: false };
        postgres.give(postgres.folder());
        let password = postgres.write("password", Self::PASSWORD);
        let mut initdb = postgres.as_its_user("initdb");
        initdb.args(["data", "--no-sync", "--username=postgres", "--auth=scram-sha-256"]);
        initdb.args(["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]);
        run(initdb.arg("--pwfile").arg(password)).success();
        postgres
    }

    fn folder(&self) -> &Path {
        self.instance.as_ref().unwrap().folder.path()
    }

    fn address(&self) -> SocketAddr {
        self.instance.as_ref().unwrap().address
    }

    /// Writes a file that only the server may read.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> std::path::PathBuf {
        let file = self.folder().join(name);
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
        command.current_dir(self.folder());
        command
    }

    /// At the same address, with more `settings` such as `ssl=on`.
    pub fn start_again(&mut self, settings: &[&str]) {
        let mut command = self.as_its_user("postgres");
        command.args(["-D", "data", "-k", "", "-h", "127.0.0.1", "-p", &self.port()]);
        command.args(settings.iter().flat_map(|setting| ["-c", setting]));
        let mut server = Server::start(&mut command, &self.folder().join("postgres.log"));
        server
            .wait_until("PostgreSQL answers", || self.psql(&self.url(), "SELECT").code == Some(0));
        self.instance.as_mut().unwrap().server = Some(server);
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
        let mut server = Server::start(&mut command, &self.folder().join("pgbouncer.log"));
        let url = self.url().replace(&self.address().to_string(), &address.to_string());
        server.wait_until("PgBouncer answers", || self.psql(&url, "SELECT").code == Some(0));
        (server, url)
    }

    /// Every process ends at once, with no checkpoint, as in a crash.
    pub fn crash(&mut self) {
        self.instance.as_mut().unwrap().crash();
    }

    pub fn port(&self) -> String {
        self.address().port().to_string()
    }

    /// Of its owner.
    pub fn url(&self) -> String {
        self.url_of("postgres", Self::PASSWORD)
    }

    pub fn url_of(&self, role: &str, password: &str) -> String {
        format!("postgres://{role}:{password}@{}/postgres", self.address())
    }

    /// Prints rows with `|` between their cells.
    pub fn psql(&self, url: &str, sql: &str) -> Outcome {
        run(program("psql").args([url, "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", sql]))
    }

    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        self.psql(&self.url(), sql).success().trim_end().into()
    }

    /// Runs a script of psql's, such as a dump.
    #[track_caller]
    pub fn load(&self, script: impl AsRef<[u8]>) {
        let mut psql = program("psql");
        run_with_input(psql.args([&self.url(), "-Xq", "-v", "ON_ERROR_STOP=1"]), script).success();
    }

    pub fn dump(&self) -> String {
        run(program("pg_dump").args([&self.url(), "--no-owner"])).success()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        if let Some(instance) = self.instance.take()
            && self.is_borrowed
            && !thread::panicking()
            && let Some(server) = &instance.server
        {
            let janitor = Janitor::new("QUIT", &[server.pid()], &[instance.folder.path()]);
            SPARES.keep(instance, janitor);
        }
    }
}

impl Instance {
    fn crash(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.signal("QUIT");
            server.wait_for_exit();
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // Killing only the first process would leave the others.
        if !thread::panicking() {
            self.crash();
        } else if let Some(server) = &self.server {
            server.signal("QUIT");
        }
    }
}
