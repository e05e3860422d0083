//! Requests sent straight to the guard: those that real Helm rarely causes, and those of other
//! clients.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use reqwest::{Certificate, Client, Identity};
use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection};

use super::{Guarded, certify};
use crate::support::{
    Release, Reply, Revision, column, encode, eventually, eventually_eq, hotfix, production, send,
};

impl Guarded {
    /// As a client that trusts the certificate `trusted` and shows `own`.
    pub fn post(&self, trusted: &str, own: Option<&str>, body: String) -> reqwest::Result<Reply> {
        let read = |name: &str, ending: &str| {
            fs::read(self.logbook.path(&format!("{name}.{ending}"))).unwrap()
        };
        send(|_| {
            let mut client = Client::builder()
                .no_proxy()
                .tls_certs_only([Certificate::from_pem(&read(trusted, "crt")).unwrap()]);
            if let Some(own) = own {
                client = client.identity(
                    Identity::from_pem(&[read(own, "crt"), read(own, "key")].concat()).unwrap(),
                );
            }
            client.build().unwrap().post(format!("https://{}/validate", self.address)).body(body)
        })
    }

    /// On a busy machine the guard may run out of time, and allow the request unjudged. That says
    /// nothing of its verdict, so it is asked again.
    fn allows(&self, review: &Value) -> bool {
        eventually("the guard answers in time", || {
            let late_before = self.answered("late");
            let answer = self.post("guard", None, review.to_string()).unwrap().json();
            assert_eq!(answer["response"]["uid"], "request-1");
            let is_allowed = answer["response"]["allowed"].as_bool().unwrap();
            (self.answered("late") == late_before).then_some(is_allowed)
        })
    }
}

fn review(secret: Value) -> Value {
    let request = json!({
        "uid": "request-1", "operation": "CREATE", "namespace": "shop", "userInfo": {"username": "operator"}, "object": secret,
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
}

/// Puts revision 1 into the cluster, and gives the accident that would follow it.
fn accident_after_installation(guarded: &Guarded) -> Revision {
    let mut app = Release::new("shop", "app");
    app.deploy(production());
    guarded.cluster.namespace("shop");
    guarded.cluster.create(&app.secrets());
    guarded.catch_up("shop", 1);
    app.clock = Timestamp::now();
    app.deploy(hotfix()).status("pending-upgrade").clone()
}

#[test]
#[ignore = "needs tests/run"]
fn an_upgrade_by_nelm_is_judged_although_it_resets_the_time_of_the_install() {
    let guarded = Guarded::start("--guard deny", "");
    let mut accident = accident_after_installation(&guarded);
    accident.record["info"]["first_deployed"] = accident.record["info"]["last_deployed"].clone();
    let mut secret = accident.secret();
    secret["metadata"]["managedFields"] = json!([{"manager": "nelm"}]);
    assert!(!guarded.allows(&review(secret.clone())));

    let answer = eventually("the guard refuses in time", || {
        let answer =
            guarded.post("guard", None, review(secret.clone()).to_string()).unwrap().json();
        answer["response"]["status"]["message"].as_str().map(String::from)
    });
    assert!(answer.contains("Fix: Put these values back in the values files of werf"), "{answer}");
}

#[test]
#[ignore = "needs tests/run"]
fn the_mode_is_that_of_the_namespace_in_which_a_release_runs() {
    let guarded = Guarded::start("--guard record", "rules: [{namespace: '*-prod', guard: deny}]");
    let mut accident = accident_after_installation(&guarded);
    assert!(guarded.allows(&review(accident.secret())));
    accident.record["namespace"] = json!("shop-prod");
    assert!(!guarded.allows(&review(accident.secret())));
}

#[test]
#[ignore = "needs tests/run"]
fn flux_may_revert_a_commit_but_not_drop_a_values_file() {
    let guarded = Guarded::start("--guard deny", "");
    let mut app = Release::new("shop", "app");
    let plain = app.defaults.clone();
    app.defaults.as_object_mut().unwrap().extend(production().as_object().unwrap().clone());
    (app.chart_version, app.clock) = ("1.0.0+1".into(), Timestamp::now());
    let database = json!({"database": {"password": "Xk39fj2mQp7zLw81"}});
    app.deploy(json!({}));
    app.clock = Timestamp::now();
    app.deploy(database.clone());
    guarded.cluster.namespace("shop");
    guarded.cluster.create(&app.secrets());
    guarded.catch_up("shop", 2);

    let allows = |mut app: Release, supplied: Value, manager: &str| {
        let mut secret = app.deploy(supplied).status("pending-upgrade").secret();
        secret["metadata"]["managedFields"] = json!([{"manager": manager}]);
        guarded.allows(&review(secret))
    };
    assert!(allows(app.clone(), json!({}), "helm-controller"));
    assert!(!allows(app.clone(), json!({}), "Helm"));
    (app.chart_version, app.defaults) = ("1.0.0+2".into(), plain);
    assert!(!allows(app, database, "helm-controller"));
}

#[test]
#[ignore = "needs tests/run"]
fn only_a_new_upgrade_on_top_of_the_latest_finished_revision_is_ever_refused() {
    let guarded = Guarded::start("--guard deny", "");
    let accident = accident_after_installation(&guarded);
    assert!(!guarded.allows(&review(accident.secret())));

    let with = |pointer: &str, value: Value| {
        let mut altered = accident.clone();
        *altered.record.pointer_mut(pointer).unwrap() = value;
        altered.secret()
    };
    let holding = |data: Value| {
        let mut secret = accident.secret();
        secret["data"]["release"] = data;
        secret
    };
    let yesterday = json!(Timestamp::now() - SignedDuration::from_hours(24));
    for (secret, outcome) in [
        (with("/info/status", json!("pending-rollback")), "exempt"),
        (with("/info/status", json!("pending-install")), "warned"),
        (with("/info/status", json!("deployed")), "exempt"),
        (with("/info/last_deployed", yesterday.clone()), "exempt"),
        (json!({"metadata": 7}), "exempt"),
        (with("/version", json!(3)), "behind"),
        (with("/version", json!(1)), "behind"),
        (with("/name", json!("other")), "behind"),
        (with("/info/first_deployed", yesterday), "behind"),
        (with("/config", json!("text")), "unreadable"),
        (holding(json!("not base64")), "unreadable"),
        (holding(encode(vec![b' '; 33 << 20]).into()), "unreadable"),
    ] {
        let before = guarded.answered(outcome);
        assert!(guarded.allows(&review(secret)), "{outcome}");
        assert_eq!(guarded.answered(outcome), before + 1.0, "{outcome}");
    }

    // Helm never finished with revision 2, as far as the guard knows.
    guarded.cluster.create(&[accident.secret()]);
    eventually_eq(2.0, || guarded.daemon.metrics().sum("release_revision", &[]));
    assert!(guarded.allows(&review(with("/version", json!(3)))));
    assert_eq!(guarded.answered("refused"), 1.0);
}

#[test]
#[ignore = "needs tests/run"]
fn an_upgrade_of_a_release_without_a_verdict_is_allowed_and_counted_and_check_does_not_pass_it() {
    let guarded = Guarded::start("--guard deny", "");
    let mut unreadable = accident_after_installation(&guarded);
    let mut next = unreadable.clone();
    unreadable.status("deployed").record["config"] = json!("text");
    guarded.cluster.create(&[unreadable.secret()]);
    eventually_eq(1.0, || guarded.daemon.metrics().sum("releases_unjudged", &[]));
    assert_eq!(guarded.daemon.metrics().find("values_lost", &[("severity", "critical")]), None);

    next.record["version"] = json!(3);
    next.record["config"] = production();
    assert!(guarded.allows(&review(next.secret())));
    assert_eq!(guarded.answered("unjudged"), 1.0);
    for command in ["check".into(), format!("check --server {}", guarded.daemon.url(""))] {
        let said = guarded.logbook.run_with_input(command, next.record.to_string()).error();
        assert!(said.contains("judged") && said.contains("`config` is missing"), "{said}");
    }

    guarded.cluster.kubectl("delete secret -n shop sh.helm.release.v1.app.v2").success();
    eventually_eq(0.0, || guarded.daemon.metrics().sum("releases_unjudged", &[]));
}

#[test]
#[ignore = "needs tests/run"]
fn the_guard_judges_while_the_database_cannot_be_written() {
    let guarded = Guarded::start("--guard deny", "");
    let accident = accident_after_installation(&guarded);
    let _lock = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut connection =
            SqliteConnection::connect(guarded.logbook.db().to_str().unwrap()).await.unwrap();
        sqlx::query("PRAGMA busy_timeout = 120000; BEGIN IMMEDIATE")
            .execute(&mut connection)
            .await
            .unwrap();
        connection
    });
    assert!(!guarded.allows(&review(accident.secret())));
}

#[test]
#[ignore = "needs tests/run"]
fn a_dry_run_or_a_refusal_leaves_no_actor_for_whoever_then_writes_the_revision() {
    let guarded = Guarded::start("--guard deny", "").registered();
    let mut accident = accident_after_installation(&guarded);
    let create = |flags: &str, revision: &Revision| {
        guarded
            .cluster
            .kubectl_with_input(format!("create -f - {flags}"), revision.secret().to_string())
    };
    create("--as operator --as-group system:masters --dry-run=server", &accident).exits(1);
    assert_eq!(guarded.answered("refused"), 0.0);
    create("--as operator --as-group system:masters", &accident).exits(1);
    create("", accident.label("logbook-intended", "CHG-1")).success();
    // Revision 1 was created as deployed, as a restore does it.
    eventually_eq(json!([null, "admin"]), || column(&guarded.logbook.json("history app"), "actor"));
}

#[test]
#[ignore = "needs tests/run"]
fn a_client_needs_a_certificate_and_the_guards_own_is_reloaded() {
    let guarded = Guarded::start("--guard warn --guard-client-ca client.crt", "");
    let answers =
        |trusted, own| guarded.post(trusted, own, review(Value::Null).to_string()).is_ok();
    certify(&guarded.logbook, "renewed");
    assert_eq!(
        [Some("client"), Some("renewed"), None].map(|own| answers("guard", own)),
        [true, false, false]
    );
    eventually_eq(2.0, || guarded.daemon.metrics().sum("guard_connection_errors_total", &[]));

    let renew = |ending: &str| {
        let pem = fs::read_to_string(guarded.logbook.path(&format!("renewed.{ending}"))).unwrap();
        guarded
            .logbook
            .write(&format!("guard.{ending}"), format!("\u{feff}{}", pem.replace('\n', "\r\n")));
    };
    renew("key");
    assert!(answers("guard", Some("client")) && !answers("renewed", Some("client")));
    renew("crt");
    assert!(answers("renewed", Some("client")));
}

#[test]
#[ignore = "needs tests/run"]
fn bad_requests_and_bad_certificates_are_turned_away() {
    let guarded = Guarded::start("--guard deny", "");
    let status = |body: String| guarded.post("guard", None, body).map(|reply| reply.status).ok();
    for body in ["", "{}", r#"{"request": {}}"#, &"[".repeat(100_000)] {
        assert_eq!(status(body.into()), Some(400));
    }
    // The guard may hang up before the client has sent it all.
    assert!(matches!(
        status(review(Value::Null).to_string() + &" ".repeat(3 << 20)),
        Some(413) | None
    ));

    let flags = "serve --db other.db --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 --guard deny --guard-cert guard.crt";
    for (key, expected) in [
        ("client.key", "cannot use guard.crt"),
        ("guard.crt", "no private key"),
        ("none", "cannot read"),
    ] {
        let error = guarded.logbook.run(format!("{flags} --guard-key {key}")).error();
        assert!(error.contains(expected), "{error}");
    }
}
