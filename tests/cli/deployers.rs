//! Records as other programs than today's Helm write them.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Logbook, Release, column, hotfix, production};

/// Writes as nelm does, which sets both times to now on every write.
struct Nelm {
    app: Release,
    now: Timestamp,
}

impl Nelm {
    fn new(supplied: impl IntoIterator<Item = Value>) -> Self {
        let mut app = Release::new("shop", "app");
        supplied.into_iter().for_each(|values| _ = app.deploy(values));
        Self { now: app.clock, app }
    }

    fn write(&mut self, number: usize, status: &str) -> Value {
        self.now += SignedDuration::from_secs(5);
        let revision = &mut self.app.revisions[number - 1];
        revision.record["info"] =
            json!({"status": status, "first_deployed": self.now, "last_deployed": self.now});
        let mut secret = revision.secret();
        secret["metadata"]["uid"] = json!(format!("uid-{number}"));
        secret["metadata"]["managedFields"] = json!([{"manager": "nelm"}]);
        secret
    }
}

fn installations(logbook: &Logbook) -> Value {
    column(&logbook.json(["query", "SELECT installation FROM revisions"]), "installation")
}

#[test]
fn each_object_that_nelm_writes_is_one_revision_however_the_writes_are_batched() {
    let mut nelm = Nelm::new([production(), production(), hotfix()]);
    let mut writes = vec![nelm.write(1, "pending-install"), nelm.write(1, "deployed")];
    for number in [2, 3] {
        writes.push(nelm.write(number, "pending-upgrade"));
        writes.push(nelm.write(number, "deployed"));
        writes.push(nelm.write(number - 1, "superseded"));
    }
    for size in [1, writes.len()] {
        let logbook = Logbook::new();
        writes.chunks(size).for_each(|batch| _ = logbook.scan(batch));
        assert_eq!(installations(&logbook), json!([1, 1, 1]));
        let findings = logbook.json("findings");
        assert_eq!(column(&findings, "revision"), json!([3]));
        assert_eq!(findings[0]["controller"]["kind"], "werf");
    }
}

#[test]
fn a_pruned_history_of_nelm_is_one_installation_and_helm_goes_on_from_it() {
    let mut nelm = Nelm::new(vec![production(); 12]);
    let [nine, eleven, ten] = [(9, "superseded"), (11, "deployed"), (10, "superseded")]
        .map(|(number, status)| nelm.write(number, status));
    let logbook = Logbook::of(&[ten, eleven, nine]);

    let inherited = nelm.app.revisions[10].record["info"]["first_deployed"].clone();
    let by_hand = &mut nelm.app.revisions[11];
    by_hand.record["info"]["first_deployed"] = inherited;
    by_hand.record["info"]["last_deployed"] = json!(nelm.now + SignedDuration::from_hours(1));
    logbook.scan(&[by_hand.secret()]);
    assert_eq!(installations(&logbook), json!([1, 1, 1, 1]));
}

#[test]
fn a_rollback_with_a_description_of_its_own_is_a_rollback() {
    let mut app = Release::new("shop", "app");
    app.deploy(hotfix());
    app.deploy(production());
    app.rollback(1).description("INC-7").record["info"]["rollback_revision"] = json!(1);
    let events = Logbook::of(&app.secrets()).json("events");
    let kinds = column(&events, "kind");
    assert!(kinds.as_array().unwrap().contains(&json!("rollback")), "{events}");
}

#[test]
fn the_pipelines_check_passes_a_sound_release_that_is_older_than_the_daemon() {
    let mut app = Release::new("shop", "app");
    (0..3).for_each(|_| _ = app.deploy(production()));
    let logbook = Logbook::new();
    logbook.scan_cluster("eu", &app.secrets()[1..]);
    let daemon = logbook.demo("");
    let dry_run = app.deploy(production()).status("pending-upgrade").record.to_string();
    let pipeline = Logbook::new().env("HELM_LOGBOOK_SERVER", daemon.url(""));
    pipeline.run_with_input("check --repairs --cluster eu", dry_run).exits(0);
}
