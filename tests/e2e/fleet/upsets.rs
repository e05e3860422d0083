//! Crashes, lost volumes, old copies and twins.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;

use super::{VIEWS, assert_archived, assert_same, contents, odd_fleet, publish, try_publish};
use crate::support::{Logbook, Postgres, Release, column, dump, production, rows};

#[test]
#[ignore = "needs tests/run"]
fn killing_either_side_at_random_leaves_the_archive_equal_to_the_logbook() {
    let (mut postgres, logbook) = (Postgres::empty(), Logbook::new());
    let mut random = fastrand::Rng::with_seed(7);
    let mut secrets = odd_fleet(60);
    random.shuffle(&mut secrets);
    logbook.write("nothing.json", dump(&[]));
    let scan = format!("scan --file nothing.json --cluster eu --archive {}", postgres.url());
    let busy = "SELECT count(*) > 0 FROM pg_stat_activity
                WHERE application_name = 'helm-logbook' AND backend_xid IS NOT NULL";
    let mut interrupted = 0;
    for some in secrets.chunks(secrets.len().div_ceil(8)) {
        logbook.run_with_input("scan --file - --cluster eu -o json", dump(some)).json();
        let mut command = logbook.command(scan.as_str());
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while postgres.sql(busy) == "f" && child.try_wait().unwrap().is_none() {}
        thread::sleep(Duration::from_millis(random.u64(0..200)));
        if random.bool() {
            postgres.crash();
            postgres.start_again(&[]);
        } else {
            child.kill().unwrap();
        }
        interrupted += usize::from(!matches!(child.wait().unwrap().code(), Some(0 | 1)));
    }
    assert!(interrupted > 0, "no kill came in time to show anything");
    publish(&logbook, &postgres, "eu", &[]);
    assert_archived(&logbook, &postgres);
}

#[test]
#[ignore = "needs tests/run"]
fn neither_an_empty_volume_nor_an_old_copy_overwrites_anything() {
    let (postgres, logbook, old) = (Postgres::empty(), Logbook::new(), Logbook::new());
    let mut app = Release::new("shop", "app");
    for step in 0..4 {
        app.deploy(production());
        publish(&logbook, &postgres, "eu", &app.secrets());
        if step == 2 {
            for name in ["logbook.db", "logbook.key"] {
                fs::copy(logbook.path(name), old.path(name)).unwrap();
            }
        }
    }
    let other = Release::with_accident("shop", "app").secrets();
    for (impostor, words) in [(&Logbook::new(), "another logbook"), (&old, "an old copy")] {
        let error = try_publish(impostor, &postgres.url(), "eu", &other).error();
        assert!(error.contains(words) && error.contains("restore"), "{error}");
    }
    assert_archived(&logbook, &postgres);
}

#[test]
#[ignore = "needs tests/run"]
fn an_archive_that_is_new_or_has_gone_back_is_sent_everything() {
    let (first, second, logbook) = (Postgres::empty(), Postgres::empty(), Logbook::new());
    let secrets = odd_fleet(4);
    publish(&logbook, &first, "eu", &secrets[..10]);
    publish(&logbook, &second, "eu", &secrets[10..]);
    assert_archived(&logbook, &second);
    publish(&logbook, &first, "eu", &[]);
    assert_archived(&logbook, &first);
}

#[test]
#[ignore = "needs tests/run"]
fn restore_brings_back_every_record_and_takes_only_the_right_key() {
    let (postgres, lost, found) = (Postgres::empty(), Logbook::new(), Logbook::new());
    publish(&lost, &postgres, "eu", &odd_fleet(5));
    publish(&Logbook::new(), &postgres, "us", &odd_fleet(2));
    let finding = lost.json("findings")[0]["id"].as_str().unwrap().to_owned();
    lost.run(["ack", &finding, "--reason", "meant"]).success();
    publish(&lost, &postgres, "eu", &[]);

    let restore =
        |cluster: &str| found.run(["restore", "--archive", &postgres.url(), "--cluster", cluster]);
    assert!(restore("eu").error().contains("key"));
    fs::copy(lost.path("logbook.key"), found.path("logbook.key")).unwrap();
    assert!(restore("us").error().contains("not the key"));
    assert!(restore("ue").error().contains("no cluster ue"));
    assert!(!found.db().exists());
    restore("eu").success();
    assert!(restore("eu").error().contains("exists"));

    assert_same(&contents(&lost, &VIEWS), &contents(&found, &VIEWS));
    for revision in rows(&lost.json(["query", "SELECT release, revision_id FROM revisions"])) {
        let [release, id] = ["release", "revision_id"].map(|name| revision[name].as_str().unwrap());
        let export = ["export-secret", release, "--revision", id, "--reveal"];
        assert_eq!(found.run(export).success(), lost.run(export).success());
    }
}

#[test]
#[ignore = "needs tests/run"]
fn restore_keeps_a_page_without_the_policy_that_opened_it() {
    let (postgres, lost, found) = (Postgres::empty(), Logbook::new(), Logbook::new());
    let policy = lost.write("policy.yaml", "rules: [{pinned: [host]}]");
    let lost = lost.env("HELM_LOGBOOK_CONFIG", &policy);
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"host": "one"}));
    app.deploy(json!({"host": "two"}));
    publish(&lost, &postgres, "eu", &app.secrets());

    fs::copy(lost.path("logbook.key"), found.path("logbook.key")).unwrap();
    let restore = format!("restore --archive {} --cluster eu", postgres.url());
    found.run(restore).success();
    assert_eq!(column(&found.json("findings"), "severity"), json!(["critical"]));
}

#[test]
#[ignore = "needs tests/run"]
fn restore_brings_several_clusters_back_into_one_database() {
    let (postgres, lost, found) = (Postgres::empty(), Logbook::new(), Logbook::new());
    publish(&lost, &postgres, "eu", &odd_fleet(3));
    publish(&lost, &postgres, "us", &odd_fleet(2));
    publish(&Logbook::new(), &postgres, "foreign", &odd_fleet(1));
    fs::copy(lost.path("logbook.key"), found.path("logbook.key")).unwrap();

    let restore = |names: &str| found.run(format!("restore --archive {} {names}", postgres.url()));
    assert!(restore("").error().contains("name the cluster"));
    assert!(restore("eu foreign").error().contains("not the key"));
    assert!(restore("eu su").error().contains("no cluster su"));
    assert!(!found.db().exists());
    let restored = restore("us eu us --cluster eu");
    let revisions = rows(&lost.json(["query", "SELECT revision FROM revisions"])).len();
    let note = format!("Restored {revisions} revisions of eu and us");
    assert!(restored.stderr.contains(&note), "{}", restored.stderr);
    assert_same(&contents(&lost, &VIEWS), &contents(&found, &VIEWS));

    for cluster in ["eu", "us"] {
        publish(&found, &postgres, cluster, &Release::with_accident("shop", "late").secrets());
    }
    postgres.sql("DELETE FROM store.cluster WHERE cluster = 'foreign'");
    assert_archived(&found, &postgres);
}
