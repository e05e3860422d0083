//! Helm and people delete and rewrite records quickly, and readers look on.

use std::thread;

use serde_json::{Value, json};

use super::{await_history, history};
use crate::support::{
    Cluster, Database, HelmVersion, Logbook, Release, column, eventually, eventually_eq, hotfix,
    production, rows,
};

#[test]
#[ignore = "needs tests/run"]
fn fifty_quick_upgrades_that_keep_no_history_are_all_recorded_beside_a_reader_and_backups() {
    let cluster = Cluster::empty().with_chart();
    let (helm, logbook) = (cluster.helm(HelmVersion::V3, "quick"), Logbook::on(&cluster));
    helm.run("install app chart --set replicaCount=1");
    let daemon = logbook.serve("-n quick");
    let mut reader = Database::read(&logbook.db());
    reader.texts("BEGIN");
    assert_eq!(reader.count("revisions"), 1);

    thread::scope(|scope| {
        let upgrades = scope.spawn(|| {
            (2..=51).for_each(|n| {
                _ = helm.run(format!("upgrade app chart --history-max 1 --set replicaCount={n}"))
            });
        });
        for copy in (0..).take_while(|_| !upgrades.is_finished()).map(|n| format!("copy-{n}.db")) {
            logbook.run(["backup", &copy]).success();
            Database::read(&logbook.path(&copy)).assert_sound();
            let latest = history(&logbook, &format!("app --db {copy}")).len();
            assert_eq!(
                logbook.json(format!("values app --reveal --db {copy}")),
                json!({"replicaCount": latest})
            );
            std::fs::remove_file(logbook.path(&copy)).unwrap();
        }
    });

    eventually_eq(51, || history(&logbook, "app").len());
    let replicas =
        "SELECT value FROM revision_values WHERE path = 'replicaCount' ORDER BY revision";
    assert_eq!(
        Database::read(&logbook.db()).texts(replicas),
        (1..=51).map(|n| n.to_string()).collect::<Vec<_>>()
    );
    assert_eq!(reader.count("revisions"), 1, "the reader held its snapshot all along");
    assert_eq!(daemon.metrics().sum("store_errors_total", &[]), 0.0);
}

#[test]
#[ignore = "needs tests/run"]
fn a_stuck_revision_and_the_one_that_takes_its_number_are_both_kept_watching_or_not() {
    let cluster = Cluster::empty().with_chart();
    let helm = cluster.helm(HelmVersion::V4, "stuck");
    helm.run("install app chart -f prod.yaml");
    let (watching, absent) = (Logbook::on(&cluster), Logbook::on(&cluster));
    let _daemon = watching.serve("-n stuck");

    // No pod ever starts, so Helm waits until it is killed.
    let mut upgrade = helm
        .command("upgrade app chart -f prod.yaml --set replicaCount=7 --wait=legacy")
        .spawn()
        .unwrap();
    await_history(&watching, "app", &["1 deployed", "2 pending-upgrade"]);
    upgrade.kill().unwrap();
    upgrade.wait().unwrap();
    absent.json("scan -n stuck");
    cluster.kubectl("delete secret -n stuck sh.helm.release.v1.app.v2").success();
    helm.run("upgrade app chart -f prod.yaml --set replicaCount=8");
    absent.json("scan -n stuck");

    for logbook in [&watching, &absent] {
        await_history(logbook, "app", &["1 superseded", "2 pending-upgrade deleted", "2 deployed"]);
        let replicas = |row: &Value| {
            logbook.json(["values", "app", "--revision", row["id"].as_str().unwrap()])["replicaCount"].clone()
        };
        assert_eq!(
            rows(&logbook.json("history app")).iter().map(replicas).collect::<Vec<_>>(),
            [6, 7, 8]
        );
    }
}

#[test]
#[ignore = "needs tests/run"]
fn secrets_restored_with_new_uids_add_nothing_watching_or_not() {
    let cluster = Cluster::empty().with_chart();
    let mut app = Release::new("restored", "app");
    [production(), hotfix(), production(), hotfix()]
        .into_iter()
        .for_each(|values| _ = app.deploy(values));
    cluster.namespace("restored");
    cluster.create(&app.secrets());
    let (watching, absent) = (Logbook::on(&cluster), Logbook::on(&cluster));
    let daemon = watching.serve("-n restored");
    absent.json("scan -n restored");
    let on_record = |logbook: &Logbook| {
        let mut history = logbook.json("history app");
        history.as_array_mut().unwrap().iter_mut().for_each(|it| _ = it["uid"].take());
        [history, logbook.json("findings --state all")]
    };
    let before = [on_record(&watching), on_record(&absent)];
    assert_eq!(column(&before[0][1], "state"), json!(["open", "resolved"]));

    cluster.kubectl("delete secrets -n restored --all").success();
    eventually("it reads as uninstalled", || {
        (watching.json("releases")[0]["status"] == "uninstalled").then_some(())
    });
    cluster.create(&app.secrets());
    absent.json("scan -n restored");

    eventually_eq(before, || [on_record(&watching), on_record(&absent)]);
    let metrics = daemon.metrics();
    assert_eq!(
        (metrics.sum("revisions_recorded_total", &[]), metrics.sum("values_lost", &[])),
        (4.0, 8.0)
    );
}
