//! A release without a verdict is named wherever "no findings" would stand.

use serde_json::{Value, json};

use crate::support::{Database, Logbook, Release, column, dump, get, production};

const CAUSE: &str = "a rule <b>failed</b>";
const NAMED: &str = "app in shop of cluster prod is not judged: a rule <b>failed</b>";

fn sound(namespace: &str, name: &str) -> Vec<Value> {
    let mut release = Release::new(namespace, name);
    release.deploy(production());
    release.secrets()
}

fn logbook() -> Logbook {
    let logbook = Logbook::new();
    logbook.scan_cluster("prod", &[sound("shop", "app"), sound("bank", "ledger")].concat());
    logbook
}

fn fail_review(logbook: &Logbook) {
    let sql = format!("UPDATE release SET problem = '{CAUSE}' WHERE name = 'app'");
    Database::write(&logbook.db()).texts(&sql);
}

/// As a daemon notes a first install that it cannot read.
fn add_unreadable_release(logbook: &Logbook) {
    Database::write(&logbook.db()).texts(
        "INSERT INTO object (cluster, driver, namespace, name, version, problem)
         VALUES ('prod', 'secret', 'new', 'sh.helm.release.v1.big.v1', '', 'it is too large')",
    );
}

#[test]
fn findings_names_it_and_fails_only_where_it_is_asked_about() {
    let logbook = logbook();
    fail_review(&logbook);
    for asked in ["-A", "-n shop", "app"] {
        let outcome = logbook.run(format!("findings {asked}")).exits(2);
        assert!(outcome.stderr.contains(NAMED), "{}", outcome.stderr);
        assert!(!outcome.stderr.contains("No open findings"), "{}", outcome.stderr);
    }
    assert_eq!(logbook.run("findings -o json").exits(2).stdout.trim(), "[]");
    let comment = logbook.run("findings -o markdown").exits(2).stdout;
    assert!(comment.contains("is not judged") && !comment.contains("No open"), "{comment}");
    logbook.run("findings -n bank").success();
    logbook.run("findings ledger").success();

    assert_eq!(column(&logbook.json("releases"), "unjudged"), json!([null, CAUSE]));
    assert_eq!(logbook.run("releases").success().matches("not judged").count(), 1);
}

#[test]
fn a_release_of_which_nothing_can_be_read_is_not_unknown() {
    let logbook = logbook();
    add_unreadable_release(&logbook);
    for command in ["findings", "findings -n new", "findings big", "history big"] {
        let said = logbook.run(command).exits(2).stderr;
        let named = "big in new of cluster prod is not judged: revision 1 cannot be read";
        assert!(said.contains(named), "{command}: {said}");
    }
}

#[test]
fn scan_prints_the_findings_that_it_has_and_fails_for_the_namespaces_that_it_covers() {
    let logbook = logbook();
    add_unreadable_release(&logbook);
    let accident = dump(&Release::with_accident("shop", "other").secrets());
    let outcome = logbook.run_with_input("scan --file - --cluster prod", &accident).exits(2);
    assert!(outcome.stdout.contains("shop/other"), "{}", outcome.stdout);
    assert!(outcome.stderr.contains("big in new of cluster prod"), "{}", outcome.stderr);
    logbook.run_with_input("scan --file - --cluster prod -n shop", &accident).exits(1);
}

#[test]
fn the_api_and_the_pages_name_it() {
    let logbook = logbook();
    let daemon = logbook.demo("");
    fail_review(&logbook);
    add_unreadable_release(&logbook);
    let ask = |path: &str| get(&daemon.url(path)).unwrap();

    assert_eq!(
        ask("/api/v1/unjudged?cluster=prod&namespace=shop").json(),
        json!([{"cluster": "prod", "namespace": "shop", "release": "app", "cause": CAUSE}])
    );
    assert_eq!(column(&ask("/api/v1/unjudged?release=big").json(), "release"), json!(["big"]));
    assert_eq!(ask("/api/v1/unjudged?release=typo").status, 404);
    for (query, count) in [("cluster=prod", "2"), ("cluster=prod&namespace=bank", "0")] {
        let reply = ask(&format!("/api/v1/findings?{query}"));
        assert_eq!(reply.json(), json!([]));
        assert_eq!(reply.headers["unjudged-count"], count);
    }

    for path in ["/", "/findings", "/releases/shop/app"] {
        let page = ask(&format!("{path}?cluster=prod")).body;
        assert!(page.contains("app in shop of cluster prod is not judged"), "{path}");
        assert!(!page.contains("<b>failed") && !page.contains("No critical finding"), "{path}");
    }
    assert!(ask("/releases/new/big").body.contains("cannot be read: it is too large"));
    for path in ["/?namespace=bank", "/findings?release=ledger", "/releases/bank/ledger"] {
        assert!(!ask(path).body.contains("not judged"), "{path}");
    }
    let remote = logbook.run(format!("findings -A --server {}", daemon.url(""))).exits(2);
    assert!(remote.stderr.contains(NAMED), "{}", remote.stderr);
}

#[test]
fn only_a_later_deployment_makes_up_for_a_record_that_cannot_be_read() {
    let mut app = Release::with_accident("shop", "app");
    app.revisions[1].record["config"] = json!({"text": "a".repeat(5 << 20)});
    app.deploy(production()).status("failed");
    let logbook = Logbook::new();
    let said = logbook.run_with_input("scan --file -", dump(&app.secrets())).exits(2).stderr;
    assert!(said.contains("revision 2 cannot be read"), "{said}");

    app.deploy(production());
    logbook.run_with_input("scan --file -", dump(&app.secrets()));
    logbook.run("findings").success();
}

#[test]
fn a_review_that_never_came_is_no_all_clear() {
    let logbook = logbook();
    let mut database = Database::write(&logbook.db());
    database.texts("UPDATE revision SET position = NULL, ticket = 9, recorded_at = deployed_at");
    database.texts("UPDATE release SET ticket = 9");
    let said = logbook.run("findings").exits(2).stderr;
    assert!(said.contains("it waits for its review"), "{said}");
}
