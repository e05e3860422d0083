//! Many teams on one daemon: each sees its own, and every act has a name.

mod browser;
mod check;
mod isolation;
mod repair;
mod tokens;

use serde_json::Value;

use crate::support::{Cluster, Daemon, Logbook, Release, production};

const PASSWORD: &str = "c0rrect-h0rse-battery";

fn with_password(password: &str) -> Value {
    let mut values = production();
    values["database"]["password"] = password.into();
    values
}

/// A release that has lost its values, a password among them.
fn accident(namespace: &str, name: &str) -> Release {
    let mut release = Release::new(namespace, name);
    release.deploy(with_password(PASSWORD));
    release.deploy(crate::support::hotfix());
    release
}

/// With an [`accident`] of `app` in each of `shop` and `vault`.
fn two_teams() -> Cluster {
    let cluster = Cluster::empty();
    for namespace in ["shop", "vault"] {
        cluster.namespace(namespace);
        cluster.create(&accident(namespace, "app").secrets());
    }
    cluster
}

fn serve(cluster: &Cluster) -> (Logbook, Daemon) {
    let logbook = Logbook::on(cluster);
    let daemon = logbook.serve("--auth kubernetes");
    (logbook, daemon)
}

fn finding_in(logbook: &Logbook, namespace: &str) -> String {
    logbook.json(["findings", "-n", namespace])[0]["id"].as_str().unwrap().into()
}
