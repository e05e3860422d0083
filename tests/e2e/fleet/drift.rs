//! `drift` across clusters that each have a key of their own.

use serde_json::{Value, json};

use super::{asker, publish};
use crate::support::{Logbook, Postgres, Release, column, rows};

#[test]
#[ignore = "needs tests/run"]
fn the_odd_cluster_is_marked_and_masks_of_other_keys_are_not_compared() {
    let postgres = Postgres::empty();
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

    let diff = "diff app --cluster eu --from-cluster asia";
    assert_eq!(column(&archive.json(diff), "is_uncertain"), json!([true]));
    assert!(archive.run(diff).stderr.contains("of asia to revision 1 of app in shop of eu"));

    postgres.sql(
        "INSERT INTO store.watch SELECT cluster, 'secret', '', '2026-01-01T00:00:00.000000000Z',
             CASE cluster WHEN 'asia' THEN '2026-10' ELSE '2026-12' END || '-01T00:00:00.000000000Z'
         FROM store.cluster",
    );
    assert_eq!(column(&archive.json("drift app")["gone"], "name"), json!(["asia"]));
    assert_eq!(archive.json("drift app --at 2026-09-01")["gone"], json!([]));

    archive.serve("").page("/drift?release=app").says("not comparable");
}
