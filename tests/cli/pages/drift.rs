//! What the page of drift says in words, which the command says too.

use serde_json::json;

use crate::support::{Logbook, Release};

#[test]
fn the_overview_leads_to_drift_which_names_the_odd_one_the_instant_and_an_uninstall() {
    let logbook = Logbook::new();
    for (cluster, replicas) in [("asia", 6), ("eu", 6), ("us", 3)] {
        let mut app = Release::new("shop", "app");
        app.deploy(json!({"replicaCount": replicas}));
        logbook.scan_cluster(cluster, &app.secrets());
    }
    let mut removed = Release::new("shop", "app");
    removed.clock = "2026-03-03T09:00:00Z".parse().unwrap();
    removed.deploy(json!({})).status("uninstalled").record["info"]["deleted"] =
        "2026-03-05T12:00:00Z".into();
    logbook.scan_cluster("lab", &removed.secrets());
    let daemon = logbook.demo("");

    let link = daemon.page("/?cluster=eu").link("Drift across 3");
    assert_eq!(daemon.page(&daemon.page("/").link("Drift")).link("app"), link);
    for (at, sentence) in [
        ("now", "The odd one out is us/shop, in replicaCount."),
        ("now", "Left out: lab/shop, where it was uninstalled at 2026-03-05 12:00:00 UTC."),
        ("2026-03-03", "This is what was deployed at 2026-03-03 00:00"),
        ("2026-03-03", "Left out: lab/shop, where no revision on record was deployed."),
        ("2999-01-01", "That time is in the future"),
    ] {
        let notes = logbook.run(["drift", "app", "--at", at]).exits(0).stderr;
        assert!(notes.contains(sentence), "{at}: {notes}");
        daemon.page(&format!("{link}&at={at}")).says(sentence);
    }
}
