//! Clusters that are on record, but that the daemon no longer watches.

use serde_json::json;

use super::{asker, publish};
use crate::support::{Cluster, Logbook, Postgres, Release, column, eventually_eq};

#[test]
#[ignore = "needs tests/run"]
fn an_unwatched_cluster_is_kept_up_to_date_and_a_refusal_is_logged_once() {
    let (cluster, postgres) = (Cluster::empty(), Postgres::empty());
    let (logbook, archive) = (Logbook::on(&cluster), asker(&postgres));
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"greeting": "plantedword"}));
    let accident = Release::with_accident("shop", "other").secrets();
    publish(&Logbook::new(), &postgres, "foreign", &accident);
    logbook.scan_cluster("foreign", &accident);
    publish(&logbook, &postgres, "old", &[app.secrets(), accident].concat());
    assert!(postgres.dump().contains("plantedword"));

    logbook.write("policy.yaml", "rules: [{sensitive: [greeting]}]");
    let daemon =
        logbook.serve(format!("--cluster eu --config policy.yaml --archive {}", postgres.url()));
    eventually_eq(false, || postgres.dump().contains("plantedword"));

    // Only a later pass can bring this home.
    let findings = archive.json("findings --cluster old --severity critical");
    archive.run(["ack", findings[0]["id"].as_str().unwrap(), "--reason", "meant"]).success();
    let acknowledged = ["query", "SELECT count(*) AS n FROM events WHERE reason = 'meant'"];
    eventually_eq(json!([1]), || column(&logbook.json(acknowledged), "n"));
    assert_eq!(daemon.log().matches("left out earlier history").count(), 1);
}
