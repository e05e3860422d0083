//! A proxy on loopback between the daemon and an API server, which can misbehave and sees all that
//! passes.
//!
//! It speaks plain HTTP, and leaves TLS and credentials to a `kubectl proxy` behind it.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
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
}

#[derive(Default)]
struct State {
    mode: Mode,
    /// A connection forwards only in the era in which it was opened.
    era: usize,
    clients: Vec<TcpStream>,
    requests: Vec<u8>,
    responses: Vec<u8>,
    refusals: Vec<(String, Instant)>,
}

pub struct Proxy {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
    _kubectl: Server,
    _folder: TempDir,
}

impl Proxy {
    pub fn start(cluster: &Cluster) -> Self {
        let (upstream, folder) = (free_address(), TempDir::new().unwrap());
        let mut command = program("kubectl");
        command
            .args(["proxy", "--port", &upstream.port().to_string(), "--kubeconfig"])
            .arg(cluster.kubeconfig());
        let mut kubectl =
            Server::start(command.env("HOME", folder.path()), &folder.path().join("kubectl.log"));
        kubectl.wait_until("kubectl listens", || TcpStream::connect(upstream).is_ok());

        let (listener, state) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<State>>::default());
        let proxy = Self {
            address: listener.local_addr().unwrap(),
            state: state.clone(),
            _kubectl: kubectl,
            _folder: folder,
        };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let state = state.clone();
                thread::spawn(move || serve(&client, upstream, &state));
            }
        });
        proxy
    }

    /// One that reaches the cluster through this proxy.
    pub fn logbook(&self) -> Logbook {
        let logbook = Logbook::new().env("KUBECONFIG", "kubeconfig");
        let kubeconfig = json!({
            "current-context": Cluster::NAME,
            "contexts": [{"name": Cluster::NAME, "context": {"cluster": "proxy"}}],
            "clusters": [{"name": "proxy", "cluster": {"server": format!("http://{}", self.address)}}],
        });
        logbook.write("kubeconfig", kubeconfig.to_string());
        logbook
    }

    pub fn set(&self, mode: Mode) {
        let mut state = self.state.lock().unwrap();
        (state.mode, state.era) = (mode, state.era + 1);
        if let Mode::Refuse(_) = mode {
            state.refusals.clear();
            state.clients.drain(..).for_each(|client| _ = client.shutdown(Shutdown::Both));
        }
    }

    /// The first line of each request that was forwarded.
    pub fn requests(&self) -> Vec<String> {
        let text = String::from_utf8_lossy(&self.state.lock().unwrap().requests).into_owned();
        text.lines().filter(|line| line.ends_with(" HTTP/1.1")).map(str::to_owned).collect()
    }

    pub fn responses(&self) -> String {
        String::from_utf8_lossy(&self.state.lock().unwrap().responses).into()
    }

    /// When each request for Secrets came, since the proxy began to refuse.
    pub fn refusals(&self) -> Vec<Instant> {
        let state = self.state.lock().unwrap();
        state
            .refusals
            .iter()
            .filter(|(request, _)| request.contains("/secrets"))
            .map(|(_, at)| *at)
            .collect()
    }
}

fn serve(
    mut client: &TcpStream,
    upstream: SocketAddr,
    state: &Mutex<State>,
) -> std::io::Result<()> {
    let (mode, era) = {
        let mut state = state.lock().unwrap();
        state.clients.push(client.try_clone()?);
        (state.mode, state.era)
    };
    if let Mode::Refuse(code) = mode {
        let mut request = [0; 4096];
        let length = client.read(&mut request)?;
        state
            .lock()
            .unwrap()
            .refusals
            .push((String::from_utf8_lossy(&request[..length]).into(), Instant::now()));
        write!(
            client,
            "HTTP/1.1 {code} No\r\nRetry-After: 2\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
        )?;
        return client.shutdown(Shutdown::Both);
    }
    let server = TcpStream::connect(upstream)?;
    let pump = |mut from: &TcpStream, mut to: &TcpStream, seen: fn(&mut State) -> &mut Vec<u8>| {
        let passes = || mode == Mode::Forward && state.lock().unwrap().era == era;
        let mut buffer = [0; 16 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if passes() {
                seen(&mut state.lock().unwrap()).extend(&buffer[..length]);
                _ = to.write_all(&buffer[..length]);
            }
        }
        if passes() {
            _ = to.shutdown(Shutdown::Both);
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| pump(client, &server, |state| &mut state.requests));
        pump(&server, client, |state| &mut state.responses);
    });
    Ok(())
}
