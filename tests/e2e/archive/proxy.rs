//! A proxy on loopback between the daemon and an API server, which can misbehave and sees all that
//! passes.
//!
//! It speaks plain HTTP, and leaves TLS and credentials to a `kubectl proxy` behind it. Each request
//! has a connection of its own.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Instant;

use serde_json::json;
use tempfile::TempDir;

use crate::support::{Cluster, Logbook, Server, free_address, program};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Forward,
    /// Connections stay open, but nothing passes them ever again.
    Silent,
    /// Open connections are cut, and each request gets this status and is asked to wait for two
    /// seconds.
    Refuse(u16),
    /// Only the first page of a list is forwarded.
    RefuseLaterPages,
    /// Each response breaks off after this many bytes.
    CutAfter(usize),
}

#[derive(Default)]
struct State {
    mode: Mode,
    /// A connection forwards only in the era in which it was opened.
    era: usize,
    hides_protobuf: bool,
    /// Requests go to the last.
    upstreams: Vec<Upstream>,
    clients: Vec<TcpStream>,
    requests: Vec<String>,
    responses: Vec<u8>,
    refusals: Vec<(String, Instant)>,
}

struct Upstream {
    address: SocketAddr,
    _kubectl: Server,
    _folder: TempDir,
}

impl Upstream {
    fn start(cluster: &Cluster) -> Self {
        let address = free_address();
        let folder = TempDir::new().unwrap();
        let mut command = program("kubectl");
        command.args(["proxy", "--port", &address.port().to_string()]);
        command.arg("--kubeconfig").arg(cluster.kubeconfig()).env("HOME", folder.path());
        let mut kubectl = Server::start(&mut command, &folder.path().join("kubectl.log"));
        kubectl.wait_until("kubectl listens", || TcpStream::connect(address).is_ok());
        Self { address, _kubectl: kubectl, _folder: folder }
    }
}

pub struct Proxy {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

impl Proxy {
    pub fn start(cluster: &Cluster) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { address: listener.local_addr().unwrap(), state: Arc::default() };
        proxy.lead_to(cluster);
        let state = proxy.state.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let state = state.clone();
                thread::spawn(move || serve(&client, &state));
            }
        });
        proxy
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// One that reaches the cluster through this proxy.
    pub fn logbook(&self) -> Logbook {
        let logbook = Logbook::new().env("KUBECONFIG", "kubeconfig");
        let server = format!("http://{}", self.address);
        let kubeconfig = json!({
            "current-context": Cluster::NAME,
            "contexts": [{"name": Cluster::NAME, "context": {"cluster": "proxy"}}],
            "clusters": [{"name": "proxy", "cluster": {"server": server}}],
        });
        logbook.write("kubeconfig", kubeconfig.to_string());
        logbook
    }

    /// Sends new requests to `cluster`. Those in flight end undisturbed.
    pub fn lead_to(&self, cluster: &Cluster) {
        let upstream = Upstream::start(cluster);
        self.state().upstreams.push(upstream);
    }

    /// Has the API server answer in JSON, whatever the client prefers.
    pub fn hide_protobuf(&self) {
        self.state().hides_protobuf = true;
    }

    pub fn set(&self, mode: Mode) {
        let mut state = self.state();
        state.mode = mode;
        state.era += 1;
        if let Mode::Refuse(_) = mode {
            state.refusals.clear();
            state.clients.drain(..).for_each(|client| _ = client.shutdown(Shutdown::Both));
        }
    }

    /// The first line of each request that was forwarded.
    pub fn requests(&self) -> Vec<String> {
        self.state().requests.clone()
    }

    pub fn responses(&self) -> String {
        String::from_utf8_lossy(&self.state().responses).into()
    }

    /// When each request for Secrets came, since the proxy began to refuse.
    pub fn refusals(&self) -> Vec<Instant> {
        let state = self.state();
        let for_secrets = state.refusals.iter().filter(|(request, _)| request.contains("/secrets"));
        for_secrets.map(|(_, at)| *at).collect()
    }
}

impl Drop for Proxy {
    /// The thread that listens keeps the state alive, but the programs must stop.
    fn drop(&mut self) {
        self.state().upstreams.clear();
    }
}

fn serve(mut client: &TcpStream, shared: &Mutex<State>) -> io::Result<()> {
    let lines = BufReader::new(client).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let request = head.first().ok_or(io::ErrorKind::UnexpectedEof)?;

    let mut state = shared.lock().unwrap();
    state.clients.push(client.try_clone()?);
    let State { mode, era, hides_protobuf, .. } = *state;
    let refusal = match mode {
        Mode::Silent => return Ok(()),
        Mode::Refuse(code) => Some(code),
        Mode::RefuseLaterPages if request.contains("continue=") => Some(503),
        _ => None,
    };
    if let Some(code) = refusal {
        state.refusals.push((request.clone(), Instant::now()));
        let headers = "Retry-After: 2\r\nContent-Length: 0\r\nConnection: close";
        write!(client, "HTTP/1.1 {code} No\r\n{headers}\r\n\r\n")?;
        return client.shutdown(Shutdown::Both);
    }
    state.requests.push(request.clone());
    let upstream = state.upstreams.last().ok_or(io::ErrorKind::NotConnected)?.address;
    drop(state);

    let mut head = head.join("\r\n");
    if hides_protobuf {
        head = head.replace("application/vnd.kubernetes.protobuf, ", "");
    }
    let mut server = TcpStream::connect(upstream)?;
    write!(server, "{head}\r\nConnection: close\r\n\r\n")?;

    let most_bytes = if let Mode::CutAfter(bytes) = mode { bytes as u64 } else { u64::MAX };
    let mut response = server.take(most_bytes);
    let mut buffer = [0; 16 << 10];
    loop {
        let length = response.read(&mut buffer).unwrap_or(0);
        let mut state = shared.lock().unwrap();
        if state.era != era {
            return Ok(());
        }
        state.responses.extend(&buffer[..length]);
        drop(state);
        if length == 0 {
            return client.shutdown(Shutdown::Both);
        }
        client.write_all(&buffer[..length])?;
    }
}
