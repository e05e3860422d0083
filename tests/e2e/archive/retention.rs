//! `serve --retain`.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{await_history, history};
use crate::support::{
    Cluster, Database, HelmVersion, Logbook, Release, column, eventually, eventually_eq, hotfix,
    production, rows,
};

fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(24 * days)
}

/// A release with these values, each deployed so many days ago.
fn release(
    namespace: &str,
    name: &str,
    revisions: impl IntoIterator<Item = (i64, Value)>,
) -> Release {
    let mut release = Release::new(namespace, name);
    for (days, values) in revisions {
        release.clock = days_ago(days);
        release.deploy(values);
    }
    release
}

fn create(cluster: &Cluster, namespace: &str, releases: &[&Release]) {
    cluster.namespace(namespace);
    cluster.create(&releases.iter().flat_map(|release| release.secrets()).collect::<Vec<_>>());
}

fn tagged(mut values: Value, tag: &str) -> Value {
    values["image"]["tag"] = tag.into();
    values
}

#[test]
#[ignore = "needs tests/run"]
fn old_history_goes_with_its_space_and_the_whole_period_still_answers() {
    let cluster = Cluster::empty().with_chart();
    let mut random = fastrand::Rng::with_seed(1);
    let mut bulky = |days: i64| {
        let noise: String = std::iter::repeat_with(|| random.lowercase()).take(100_000).collect();
        (days, json!({"podAnnotations": {"note": noise}}))
    };
    let busy =
        release("aged", "busy", (0..20).map(|n| 900 - 10 * n).chain([500, 300, 1]).map(&mut bulky));
    let mut quiet =
        release("aged", "quiet", [900, 800, 700, 600, 500].map(|days| (days, production())));
    quiet.revisions[3..].iter_mut().for_each(|revision| _ = revision.status("failed"));
    let mut gone = release(
        "aged",
        "gone",
        [(900, json!({"podAnnotations": {"only-in-gone": "yes"}})), (800, hotfix())],
    );
    gone.revisions[1].status("uninstalled").record["info"]["deleted"] = json!(days_ago(700));
    create(&cluster, "aged", &[&busy, &quiet, &gone]);
    let logbook = Logbook::on(&cluster);
    logbook.scan(&release("aged", "quiet", [(1000, production())]).secrets());
    logbook.json("scan -n aged");
    let size = || logbook.stored_bytes().len();
    let (size_before, at_cutoff) = (size(), logbook.json("values busy --at 400d"));

    let mut daemon = logbook.serve("-n aged --retain 400d");
    daemon.wait_until("retention has run", || logbook.stored_bytes().len() < size_before / 3);
    assert_eq!(history(&logbook, "busy"), ["21 superseded", "22 superseded", "23 deployed"]);
    assert_eq!(history(&logbook, "quiet"), ["3 deployed", "4 failed", "5 failed"]);
    assert_eq!(
        column(&logbook.json("releases --cluster test"), "release"),
        json!(["busy", "quiet"])
    );
    assert_eq!(logbook.json("history quiet")[0]["installation"], 2);
    assert!(logbook.json("values busy --at 400d") == at_cutoff);
    for revision in &busy.revisions[20..] {
        let revealed =
            logbook.json(format!("values busy --reveal --revision {}", revision.record["version"]));
        assert!(revealed == revision.record["config"]);
    }
    eventually_eq(None, || memchr::memmem::find(&logbook.stored_bytes(), b"only-in-gone"));
    let mut database = Database::read(&logbook.db());
    database.assert_sound();
    let lingering = "part WHERE id NOT IN (SELECT record FROM revision) AND length(sealed) > 9000";
    assert_eq!(database.count(lingering), 0);
    drop(database);

    // The cluster still has what was removed, and shows it again in a list and when it is deleted.
    daemon.terminate();
    let daemon = logbook.serve("-n aged --retain 400d");
    cluster
        .kubectl("delete secret -n aged sh.helm.release.v1.busy.v2 sh.helm.release.v1.busy.v21")
        .success();
    await_history(&logbook, "busy", &["21 superseded deleted", "22 superseded", "23 deployed"]);
    assert_eq!(daemon.metrics().sum("revisions_recorded_total", &[]), 0.0);
}

#[test]
#[ignore = "needs tests/run"]
fn findings_that_are_not_over_stay_as_they_were_and_no_gap_reads_as_a_loss() {
    let cluster = Cluster::empty().with_chart();
    let lasting = [
        production(),
        production(),
        production(),
        hotfix(),
        tagged(hotfix(), "2"),
        tagged(hotfix(), "3"),
    ];
    let lasting = || [900, 850, 800, 750, 700, 650].into_iter().zip(lasting.clone());
    let mut broken = release("owed", "broken", lasting());
    let known = release("owed", "known", lasting());
    // An old loss stays open, the values then drift, and a recent accident was repaired.
    let (mut edited, mut drifted) = (production(), tagged(hotfix(), "2"));
    edited["config"]["profile"] = json!("");
    drifted["env"] = json!([{"name": "MODE", "value": "live"}]);
    let mut both = edited.clone();
    both["env"] = drifted["env"].clone();
    let steps = [production(), edited.clone(), edited, both.clone(), drifted, both];
    let repaired =
        release("owed", "repaired", [900, 850, 800, 750, 500, 100].into_iter().zip(steps));
    create(&cluster, "owed", &[&broken, &known, &repaired]);
    let logbook = Logbook::on(&cluster);
    logbook.json("scan -n owed");
    for name in ["known", "repaired"] {
        let finding = logbook.json(["findings", name])[0].clone();
        logbook.run(["ack", finding["id"].as_str().unwrap(), "--reason", "fine"]).success();
    }
    let before = logbook.json("findings --state all");
    assert_eq!(rows(&before).len(), 4);

    let daemon = logbook.serve("-n owed --retain 400d");
    await_history(
        &logbook,
        "broken",
        &["3 superseded", "4 superseded", "5 superseded", "6 deployed"],
    );
    await_history(&logbook, "known", &["3 superseded", "4 superseded", "6 deployed"]);
    await_history(
        &logbook,
        "repaired",
        &["1 superseded", "2 superseded", "4 superseded", "5 superseded", "6 deployed"],
    );
    assert_eq!(logbook.json("findings --state all"), before);
    assert_eq!(daemon.metrics().sum("findings_total", &[]), 0.0);

    cluster.create(&[broken.deploy(production()).secret()]);
    eventually("the repair is seen", || {
        (logbook.json("findings broken") == json!([])).then_some(())
    });
    cluster.create(&[broken.deploy(hotfix()).secret()]);
    eventually("the next accident pages", || {
        (logbook.json("findings broken")[0]["severity"] == "critical").then_some(())
    });
}

#[test]
#[ignore = "needs tests/run"]
fn it_goes_on_removing_while_it_runs_and_installations_keep_their_numbers() {
    let cluster = Cluster::empty().with_chart();
    let (helm, logbook) = (cluster.helm(HelmVersion::V3, "brief"), Logbook::on(&cluster));
    helm.run("install app chart");
    let mut daemon = logbook.serve("-n brief");
    helm.run("uninstall app");
    helm.run("install app chart -f prod.yaml");
    await_history(&logbook, "app", &["1 uninstalled deleted", "1 deployed"]);
    let first_sync = daemon.metrics().sum("first_sync_timestamp_seconds", &[]);
    daemon.terminate();

    let daemon = logbook.serve("-n brief --retain 1s");
    helm.run("upgrade app chart --reuse-values --set replicaCount=7");
    helm.run("upgrade app chart --reuse-values --set replicaCount=8");
    // Retention runs between batches, so there must be some.
    let await_retention = |expected: &[&str]| {
        eventually("the old revisions are gone", || {
            cluster
                .kubectl(format!(
                    "annotate secrets -n brief -l status=deployed --overwrite at={}",
                    Timestamp::now()
                ))
                .success();
            (history(&logbook, "app") == expected).then_some(())
        });
    };
    await_retention(&["3 deployed"]);
    helm.run("upgrade app chart --set image.tag=1.4.1");
    await_retention(&["3 superseded", "4 deployed"]);
    assert_eq!(column(&logbook.json("history app"), "installation"), json!([2, 2]));
    assert_eq!(daemon.metrics().sum("values_lost", &[("severity", "critical")]), 8.0);

    helm.run("upgrade app chart -f prod.yaml");
    await_retention(&["5 deployed"]);
    assert_eq!(logbook.json("findings --state all"), json!([]));
    assert_eq!(daemon.metrics().sum("first_sync_timestamp_seconds", &[]), first_sync);
}
