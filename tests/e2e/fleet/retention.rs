//! The logbook and the archive each have a retention of their own.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{asker, assert_same, contents, publish};
use crate::support::{Cluster, Logbook, Postgres, Release, column, eventually_eq, rows};

fn aged(name: &str, days: &[i64]) -> Release {
    let mut release = Release::new("shop", name);
    days.iter().for_each(|days| deploy(&mut release, *days));
    release
}

fn deploy(release: &mut Release, days_ago: i64) {
    release.clock = Timestamp::now() - SignedDuration::from_hours(24 * days_ago);
    let mut values = json!({"replicaCount": days_ago + 3, "greeting": "plantedword"});
    values["motto"] = json!(format!("planted-at-{days_ago}"));
    for number in 0..release.revisions.len() {
        values[format!("key{number}")] = json!(number);
    }
    release.deploy(values);
}

fn numbers(logbook: &Logbook, release: &str) -> Value {
    let sql =
        format!("SELECT revision FROM revisions WHERE release = '{release}' ORDER BY position");
    column(&logbook.json(["query", &sql]), "revision")
}

#[test]
#[ignore = "needs tests/run"]
fn what_a_cluster_removes_stays_in_the_archive_and_is_still_masked_later() {
    let (cluster, postgres) = (Cluster::empty(), Postgres::empty());
    let mut app = aged("app", &[904, 803, 702, 601, 20, 10]);
    let mut gone = aged("gone", &[900, 800]);
    gone.revisions[1].status("uninstalled").record["info"]["deleted"] = json!(gone.clock);
    cluster.namespace("shop");
    cluster.create(&[app.secrets(), gone.secrets()].concat());
    // One that keeps everything shows what the archive should hold.
    let (logbook, keeper) = (Logbook::on(&cluster), Logbook::new());
    let flags = format!("--cluster eu --retain 400d --archive {}", postgres.url());
    let mut daemon = logbook.serve(flags.as_str());
    eventually_eq((json!([4, 5, 6]), json!([])), || {
        (numbers(&logbook, "app"), numbers(&logbook, "gone"))
    });

    let mut again = gone.reinstalled();
    deploy(&mut app, 0);
    deploy(&mut again, 0);
    cluster.kubectl("delete secrets -n shop -l name=gone").success();
    cluster.create(&[app.secrets().split_off(6), again.secrets()].concat());
    let archive = asker(&postgres);
    eventually_eq((json!([1, 2, 3, 4, 5, 6, 7]), json!([1, 2, 1])), || {
        (numbers(&archive, "app"), numbers(&archive, "gone"))
    });
    std::fs::copy(logbook.path("logbook.key"), keeper.path("logbook.key")).unwrap();
    let all = crate::support::dump(&[app.secrets(), gone.secrets(), again.secrets()].concat());
    keeper.run_with_input("scan --file - --cluster eu -o json", all).json();
    let views = [
        "revision_values",
        "(SELECT revision_id, path, before, after FROM value_changes WHERE release = 'app') v",
        "(SELECT revision_id, installation, kind FROM events) v",
        "(SELECT revision_id, deployed_from, deployed_until FROM deployments) v",
    ];
    assert_same(&contents(&keeper, &views), &contents(&archive, &views));

    // Of all revisions, only the first had this value, and the cluster has removed that.
    assert!(postgres.dump().contains("planted-at-904"));
    app.deploy(json!({"password": "planted-at-904"}));
    cluster.create(&app.secrets().split_off(7));
    eventually_eq(false, || postgres.dump().contains("planted-at-904"));

    daemon.terminate();
    logbook.write("policy.yaml", "rules: [{sensitive: [greeting]}]");
    let _daemon = logbook.serve(format!("{flags} --config policy.yaml"));
    eventually_eq(false, || postgres.dump().contains("plantedword"));
    assert_eq!(numbers(&archive, "app"), json!([1, 2, 3, 4, 5, 6, 7, 8]));
}

#[test]
#[ignore = "needs tests/run"]
fn the_archive_removes_its_old_history_without_a_key_and_the_rest_still_answers() {
    let (postgres, logbook, found) = (Postgres::empty(), Logbook::new(), Logbook::new());
    // Records go a whole chain of deltas at a time.
    let ages: Vec<_> = (0..22).map(|n| 900 - 10 * n).chain([601, 20, 10]).collect();
    let mut app = aged("app", &ages);
    publish(&logbook, &postgres, "eu", &app.secrets());
    let parts = || postgres.sql("SELECT count(*) FROM store.part").parse::<u32>().unwrap();
    let (archive, before) = (asker(&postgres), parts());
    let server = archive.serve("--retain 400d");
    eventually_eq((json!([23, 24, 25]), true), || (numbers(&archive, "app"), parts() < before));
    drop(server);

    deploy(&mut app, 0);
    publish(&logbook, &postgres, "eu", &app.secrets());
    assert_eq!(numbers(&archive, "app"), json!([23, 24, 25, 26]));
    std::fs::copy(logbook.path("logbook.key"), found.path("logbook.key")).unwrap();
    found.run(["restore", "--archive", &postgres.url(), "--cluster", "eu"]).success();
    for revision in 23..=26 {
        let values = format!("values app --all --revision {revision}");
        assert_eq!(archive.json(values.as_str()), logbook.json(values.as_str()));
        assert_eq!(found.json(format!("{values} --reveal")), logbook.json(values));
    }
    assert_eq!(rows(&archive.json("blame app")).len(), rows(&logbook.json("blame app")).len());
}

#[test]
#[ignore = "needs tests/run"]
fn a_value_stays_masked_after_a_restore_although_what_gave_it_away_is_gone() {
    let (postgres, logbook, found) = (Postgres::empty(), Logbook::new(), Logbook::new());
    let mut app = Release::new("shop", "app");
    app.clock = Timestamp::now() - SignedDuration::from_hours(24 * 900);
    app.deploy(json!({"database": {"password": "planted-word"}}));
    app.deploy(json!({"database": {"password": "another-word", "host": "planted-word"}}));
    publish(&logbook, &postgres, "eu", &app.secrets());
    assert_eq!(logbook.json("findings"), json!([]), "a finding would keep the first revision");
    let archive = asker(&postgres);
    let _server = archive.serve("--retain 400d");
    eventually_eq(json!([2]), || numbers(&archive, "app"));

    std::fs::copy(logbook.path("logbook.key"), found.path("logbook.key")).unwrap();
    found.run(["restore", "--archive", &postgres.url(), "--cluster", "eu"]).success();
    assert_eq!(found.json("values app"), logbook.json("values app"));
    assert!(!found.run("values app").success().contains("planted-word"));
}

#[test]
#[ignore = "needs tests/run"]
fn a_recent_reveal_of_an_old_revision_stays_in_the_trail() {
    let (postgres, logbook) = (Postgres::empty(), Logbook::new());
    let mut app = aged("app", &[904, 803, 702, 601, 10]);
    publish(&logbook, &postgres, "eu", &app.secrets());
    logbook.run("values app --revision 3 --reveal").success();
    publish(&logbook, &postgres, "eu", &[]);
    let archive = asker(&postgres);
    let _server = archive.serve("--retain 400d");
    eventually_eq(json!([3, 4, 5]), || numbers(&archive, "app"));

    logbook.run("values app --revision 1 --reveal").success();
    deploy(&mut app, 0);
    publish(&logbook, &postgres, "eu", &app.secrets());
    let reveals = "SELECT kind FROM events WHERE kind = 'reveal'";
    assert_eq!(rows(&archive.json(["query", reveals])).len(), 2);

    let cluster = Cluster::empty();
    let logbook = logbook.env("KUBECONFIG", cluster.kubeconfig());
    let _daemon = logbook.serve("--cluster eu --retain 400d");
    eventually_eq(json!([1, 3, 4, 5, 6]), || numbers(&logbook, "app"));
    assert_eq!(rows(&logbook.json(["query", reveals])).len(), 2);
}
