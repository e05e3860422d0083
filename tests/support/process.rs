//! Running programs: to their end, or as servers that stop when dropped.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, thread};

use serde_json::Value;
use tokio::net::TcpSocket;

use super::eventually;

/// An outside program: the one that `tests/run` put in `E2E_<NAME>`, else `name` from PATH.
pub fn program(name: &str) -> Command {
    let variable = format!("E2E_{}", name.to_uppercase().replace('-', "_"));
    Command::new(env::var_os(variable).unwrap_or_else(|| name.into()))
}

/// A loopback address that nothing listens on, and that no other test is given.
///
/// Its port lies below those that the system hands out, one of which any connection could take
/// before a server binds it.
pub fn free_address() -> SocketAddr {
    const PORTS: Range<u32> = 20_000..32_000;
    // Runs side by side start far apart.
    static NEXT: LazyLock<AtomicU32> = LazyLock::new(|| fastrand::u32(PORTS).into());
    let is_free = |address: &SocketAddr| {
        // It never listens, so the copy that a child holds while it starts keeps no server out.
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_reuseaddr(true).and_then(|()| socket.bind(*address)).is_ok()
    };
    let ports = PORTS
        .map(|_| PORTS.start + NEXT.fetch_add(1, Ordering::Relaxed) % (PORTS.end - PORTS.start));
    ports
        .map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port as u16)))
        .find(is_free)
        .expect("a free port")
}

/// Arguments: a list, or a line that is split at spaces outside 'single quotes'.
pub trait Args {
    fn words(self) -> Vec<String>;
}

impl Args for &str {
    fn words(self) -> Vec<String> {
        let mut quoted = false;
        let ends_word = |c| {
            quoted ^= c == '\'';
            c == ' ' && !quoted
        };
        self.split(ends_word)
            .filter(|word| !word.is_empty())
            .map(|word| word.replace('\'', ""))
            .collect()
    }
}

impl Args for String {
    fn words(self) -> Vec<String> {
        self.as_str().words()
    }
}

impl Args for &[&str] {
    fn words(self) -> Vec<String> {
        self.iter().map(|word| word.to_string()).collect()
    }
}

impl<const N: usize> Args for [&str; N] {
    fn words(self) -> Vec<String> {
        self.as_slice().words()
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    command: String,
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code,
            Some(code),
            "exit status of {}\n{}{}",
            self.command,
            self.stdout,
            self.stderr
        );
        self
    }

    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        self.exits(0).stdout
    }

    /// The message of a `helm-logbook` command that must have ended in an error.
    #[track_caller]
    pub fn error(self) -> String {
        self.exits(2).stderr
    }

    /// The standard output as JSON, whatever the exit status.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!(
                "{} printed no JSON ({error}):\n{}{}",
                self.command, self.stdout, self.stderr
            ),
        }
    }
}

/// Runs a command to its end.
pub fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap_or_else(|error| cannot_start(command, &error));
    let args: Vec<_> = command.get_args().map(|arg| arg.to_string_lossy()).collect();
    Outcome {
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
        command: format!("`{} {}`", command.get_program().display(), args.join(" ")),
    }
}

/// [`run`], with `input` on standard input.
pub fn run_with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Outcome {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    run(command.stdin(file))
}

fn cannot_start(command: &Command, error: &std::io::Error) -> ! {
    panic!(
        "cannot start {}: {error}; tests/run finds or installs what the tests need",
        command.get_program().display()
    )
}

/// A running program. Dropping it kills it, and shows the end of its log if the test is failing.
pub struct Server {
    child: Child,
    log: PathBuf,
}

impl Server {
    /// Starts `command`, with both of its outputs in the file `log`.
    pub fn start(command: &mut Command, log: &Path) -> Self {
        let file = File::create(log).unwrap();
        let child =
            command.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file).spawn();
        Self {
            child: child.unwrap_or_else(|error| cannot_start(command, &error)),
            log: log.to_owned(),
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// All that it has printed so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into()
    }

    /// Waits for a condition, but fails at once if the program ends first.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut condition: impl FnMut() -> bool) {
        eventually(what, || {
            let ended = self.child.try_wait().unwrap();
            assert_eq!(ended, None, "the program ended before {what}");
            condition().then_some(())
        });
    }

    /// Sends a signal, named as for `kill`: `TERM`, `STOP`, `CONT`.
    pub fn signal(&self, name: &str) {
        run(Command::new("kill").args(["-s", name, &self.pid().to_string()])).success();
    }

    #[track_caller]
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        eventually("the program has ended", || self.child.try_wait().unwrap())
    }

    /// Sends SIGTERM, and waits for the end.
    #[track_caller]
    pub fn terminate(&mut self) -> ExitStatus {
        self.signal("TERM");
        self.wait_for_exit()
    }

    /// Sends SIGKILL, and waits for the end.
    pub fn kill(&mut self) {
        // Either fails only if the program is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            eprintln!(
                "--- end of {}\n{}",
                self.log.display(),
                lines[lines.len().saturating_sub(12)..].join("\n")
            );
        }
    }
}
