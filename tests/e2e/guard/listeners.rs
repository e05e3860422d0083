//! The limits of the daemon's three listeners, of which the guard's is one.

use std::io::Read;
use std::net::{SocketAddr, TcpStream};
use std::thread;

use super::Guarded;
use crate::support::{Reply, eventually, get};

fn is_closed(mut connection: &TcpStream) -> bool {
    matches!(connection.read(&mut [0]), Ok(0))
}

/// Takes all of a listener's connections with silent clients, and then makes a request.
fn assert_limited(address: SocketAddr, connections: usize, request: impl Fn() -> Reply) {
    let connect = |_| {
        let connection = TcpStream::connect(address).unwrap();
        connection.set_nonblocking(true).unwrap();
        connection
    };
    let silent: Vec<_> = (0..connections).map(connect).collect();

    let reply = request();
    assert!(silent.iter().any(is_closed), "{address} answered before it had a connection free");
    assert_eq!(reply.headers["connection"], "close", "{address}");
    eventually("all silent clients are dropped", || silent.iter().all(is_closed).then_some(()));
}

#[test]
#[ignore = "needs tests/run"]
fn each_listener_keeps_only_so_many_connections_and_drops_silent_ones() {
    let guarded = Guarded::start("--guard warn", "");
    let Guarded { daemon, address, .. } = &guarded;
    let page = || get(&daemon.url("/")).unwrap();
    let probe = || get(&format!("http://{}/livez", daemon.metrics_address)).unwrap();
    let review = || guarded.post("guard", None, "{}".into()).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| assert_limited(daemon.address, 256, page));
        scope.spawn(|| assert_limited(daemon.metrics_address, 128, probe));
        scope.spawn(|| assert_limited(*address, 32, review));
    });
}
