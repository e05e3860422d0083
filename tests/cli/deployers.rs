//! Records as other programs than today's Helm write them.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Logbook, Release, column, dump, hotfix, production};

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

#[test]
fn the_policy_and_the_alerts_follow_where_a_release_runs() {
    let mut app = Release::new("shop-prod", "app");
    app.deploy(production());
    let mut scaled = production();
    scaled["replicaCount"] = json!(7);
    app.deploy(scaled);
    let mut secrets = app.secrets();
    secrets.iter_mut().for_each(|it| it["metadata"]["namespace"] = json!("flux-system"));
    let logbook = Logbook::new().env("HELM_LOGBOOK_CONFIG", "policy.yaml");
    logbook.write(
        "policy.yaml",
        "rules: [{namespace: '*-prod', pinned: [replicaCount]}, {namespace: flux-system, disable: [values-lost]}]",
    );
    logbook.scan(&secrets);
    assert_eq!(column(&logbook.json("findings -n flux-system"), "severity"), json!(["critical"]));

    let metrics = logbook.demo("").metrics();
    let labels = [
        ("namespace", "shop-prod"),
        ("release_namespace", "shop-prod"),
        ("storage_namespace", "flux-system"),
    ];
    assert_eq!(["finding_keys", "release_info"].map(|name| metrics.sum(name, &labels)), [1.0; 2]);
}

/// The Secrets of `app`, of which those with these numbers were written by Flux.
fn by_flux(app: &Release, numbers: impl Fn(usize) -> bool) -> Vec<Value> {
    let mut secrets = app.secrets();
    for (secret, number) in secrets.iter_mut().zip(1..) {
        let manager = if numbers(number) { "helm-controller" } else { "Helm" };
        secret["metadata"]["managedFields"] = json!([{"manager": manager}]);
    }
    secrets
}

#[rstest::rstest]
fn remediation_is_one_finding_that_says_so(#[values(true, false)] is_watched: bool) {
    let (mut app, logbook) = (Release::new("shop", "app"), Logbook::new());
    app.deploy(production());
    for _ in 0..6 {
        app.deploy(hotfix()).status("failed").description("Upgrade \"app\" failed: timed out");
        app.rollback(app.revisions.len() - 1);
        is_watched.then(|| logbook.scan(&by_flux(&app, |_| true)));
    }
    logbook.scan(&by_flux(&app, |_| true));
    // Another policy has the history passed again.
    logbook.write("policy.yaml", "rules: [{sensitive: [config]}]");
    logbook.run_with_input("scan --config policy.yaml --file -", dump(&[]));

    let findings = logbook.json("findings --state all");
    assert_eq!(column(&findings, "state"), json!(["open"]));
    let finding = &findings[0];
    assert!(
        finding["summary"].as_str().unwrap().contains("rolled back after 6 attempts"),
        "{finding}"
    );
    assert_eq!([&finding["route"], &finding["target"]], [&json!("source"), &json!(13)]);
    assert!(
        finding["steps"].to_string().contains("flux reconcile helmrelease app -n shop --force")
    );

    app.rollback(13);
    logbook.scan(&by_flux(&app, |number| number < 14));
    assert_eq!(column(&logbook.json("findings --state all"), "resolved_revision"), json!([14]));
}

/// A release with `file` among its `valuesFiles`. Only a Secret shows its values.
fn merge(app: &mut Release, generation: u32, file: &Value) {
    let mut plain = Release::new("shop", "app");
    plain.defaults.as_object_mut().unwrap().extend(file.as_object().unwrap().clone());
    (app.defaults, app.chart_version) = (plain.defaults, format!("1.0.0+{generation}"));
    let secret = format!("kind: Secret\nmetadata: {{name: app}}\nstringData: {{all: '{file}'}}\n");
    app.deploy(json!({})).manifest(&secret);
}

fn values_file(motto: &str) -> Value {
    json!({"replicaCount": 6, "motto": motto, "ingress": {"enabled": true}, "limit": 50})
}

#[test]
fn what_a_values_file_held_is_masked_and_can_be_recovered() {
    let mut app = Release::new("shop", "app");
    merge(&mut app, 1, &values_file("brave-otter"));
    merge(&mut app, 2, &json!({}));
    let logbook = Logbook::of(&by_flux(&app, |_| true));
    assert_eq!(column(&logbook.json("findings"), "severity"), json!(["critical"]));
    assert!(!String::from_utf8_lossy(&logbook.stored_bytes()).contains("brave-otter"));
    assert_eq!(logbook.json("recover-values app --reveal"), values_file("brave-otter"));
}

#[test]
fn a_check_does_not_tell_whether_a_value_of_a_values_file_was_guessed() {
    let mut app = Release::new("shop", "app");
    merge(&mut app, 1, &values_file("brave-otter"));
    let logbook = Logbook::new();
    logbook.scan_cluster("eu", &by_flux(&app, |_| true));
    let daemon = logbook.demo("");
    let pipeline = Logbook::new().env("HELM_LOGBOOK_SERVER", daemon.url(""));
    let keys = |guess: &str| {
        let mut app = app.clone();
        merge(&mut app, 2, &json!({"motto": guess}));
        let dry_run = app.revisions[1].status("pending-upgrade").record.to_string();
        let findings = pipeline
            .run_with_input("check --cluster eu --fail-on warning -o json", dry_run)
            .exits(1)
            .stdout;
        column(&serde_json::from_str::<Value>(&findings).unwrap()[0]["keys"], "path")
    };
    assert_eq!(keys("brave-otter"), keys("timid-otter"));
}

#[test]
fn a_daemon_checks_a_dry_run_that_has_the_time_which_nelm_wrote_last() {
    let mut nelm = Nelm::new([production(), production(), hotfix()]);
    let writes =
        [nelm.write(1, "deployed"), nelm.write(2, "deployed"), nelm.write(1, "superseded")];
    let logbook = Logbook::new();
    logbook.scan_cluster("eu", &writes);
    let inherited = nelm.app.revisions[1].record["info"]["first_deployed"].clone();
    let dry_run = &mut nelm.app.revisions[2].status("pending-upgrade").record;
    dry_run["info"]["first_deployed"] = inherited;

    let daemon = logbook.demo("");
    let pipeline = Logbook::new().env("HELM_LOGBOOK_SERVER", daemon.url(""));
    pipeline.run_with_input("check --cluster eu", dry_run.to_string()).exits(1);
}
