//! `drift` across clusters that each have a key of their own.

use serde_json::{Value, json};

use super::{asker, publish};
use crate::support::{Logbook, Postgres, Release, column, rows};

#[test]
#[ignore = "needs tests/run"]
fn the_odd_cluster_is_marked_and_masks_of_other_keys_are_not_compared() {
    let postgres = Postgres::start();
    for (cluster, replicas) in [("asia", 6), ("eu", 6), ("us", 3)] {
        let mut app = Release::new("shop", "app");
        app.deploy(json!({"replicaCount": replicas, "password": "not-a-real-password"}));
        publish(&Logbook::new(), &postgres, cluster, &app.secrets());
    }
    let archive = asker(&postgres);
    let answer = archive.json("drift app");
    assert_eq!(column(&answer["columns"], "cluster"), json!(["asia", "eu", "us"]));
    let row = |name: &str| -> &Value {
        rows(&answer["rows"]).iter().find(|row| row["name"] == name).unwrap()
    };
    assert_eq!(column(&row("replicaCount")["cells"], "is_odd"), json!([false, false, true]));
    assert_eq!(row("password")["differs"], false);
    assert_eq!(column(&row("password")["cells"], "is_comparable"), json!([false, false, false]));

    archive.serve("").page("/drift?release=app").says("not comparable");
}
