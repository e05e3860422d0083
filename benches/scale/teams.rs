//! A user who may see few of many namespaces.

use serde_json::json;

use crate::measure::{Report, median, seconds};
use crate::support::{Cluster, Logbook, Release, rows};

/// The overview for somebody with a Role in 5 of 1,000 namespaces.
pub fn few_of_many(report: &mut Report) {
    let cluster = Cluster::start();
    let names: Vec<_> = (0..1000).map(|number| format!("team-{number}")).collect();
    let objects = names.iter().flat_map(|name| {
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        [vec![namespace], Release::with_accident(name, "app").secrets()].concat()
    });
    cluster.create(&objects.collect::<Vec<_>>());
    let dev = cluster.account(&names[0], "dev", &["get"]);
    for name in &names[1..5] {
        cluster.grant(("User", &dev.user), name, &["get"]);
    }

    let logbook = Logbook::on(&cluster);
    let daemon = logbook.serve("--auth kubernetes");
    let load = || seconds(|| assert_eq!(dev.get(&daemon.url("/")).status, 200)).1;
    report.target("overview at first, s", load(), 2.0);
    report.target("overview once warm, ms", median((0..11).map(|_| load())) * 1000.0, 100.0);
    assert_eq!(rows(&dev.get(&daemon.url("/api/v1/releases")).json()).len(), 5);
}
