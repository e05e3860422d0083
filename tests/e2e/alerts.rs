//! The alert rules, and the whole way from a real `helm upgrade` to a notification.

mod browser;
mod dashboard;
mod monitoring;

use std::collections::BTreeSet;
use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use rstest::rstest;
use serde_json::{Value, json};

use self::monitoring::{Monitoring, ON_CALL_FOR, Scrape};
use crate::support::{
    Cluster, Daemon, HelmVersion, Logbook, Release, column, eventually_eq, free_address, get,
    hotfix, production, program, repository, run, run_with_input,
};

fn read(file: &str) -> String {
    fs::read_to_string(repository(file)).unwrap()
}

/// The first group of each match.
fn captured(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[rstest]
#[ignore = "needs tests/run"]
fn the_rules_pass_their_promtool_tests(#[values("values", "health")] suite: &str) {
    run(program("promtool")
        .args(["test", "rules"])
        .arg(repository(&format!("tests/e2e/alerts/{suite}.test.yaml"))))
    .success();
}

#[test]
fn every_alert_has_a_test_and_a_runbook_section() {
    let alerts = captured(r"- alert: (\w+)", &read("deploy/chart/files/alerts.yaml"));
    let tests =
        read("tests/e2e/alerts/values.test.yaml") + &read("tests/e2e/alerts/health.test.yaml");
    assert_eq!(captured(r"alertname: (\w+)\n +exp_alerts:", &tests), alerts);
    assert_eq!(captured(r"(?m)^### (Helm\w+)$", &read("docs/alerts.md")), alerts);
}

#[test]
#[ignore = "needs tests/run"]
fn the_metrics_pass_promtool_and_are_those_that_the_manual_and_the_rules_name() {
    let cluster = Cluster::empty();
    let mut app = Release::new("default", "app");
    app.clock = Timestamp::now() - SignedDuration::from_mins(70);
    app.deploy(production());
    app.deploy(hotfix());
    cluster.create(&app.secrets());
    cluster.create(&Release::with_near_miss("default", "other").secrets());
    let logbook = Logbook::on(&cluster);
    crate::guard::certify(&logbook, "guard");
    let guard =
        "--guard warn --guard-listen 127.0.0.1:0 --guard-cert guard.crt --guard-key guard.key";
    let page = logbook
        .serve(format!("{guard} --archive postgres://{}/none", free_address()))
        .metrics()
        .text;
    run_with_input(program("promtool").args(["check", "metrics"]), &page).success();

    let exported = captured(r"# TYPE helm_logbook_(\w+)", &page);
    let documented = captured(r"(?m)^\| `(\w+)` \|", &read("docs/reference.md"));
    let in_rules = captured(r"helm_logbook_(\w+)", &read("deploy/chart/files/alerts.yaml"));
    assert_eq!(
        exported.difference(&documented).collect::<Vec<_>>(),
        [""; 0],
        "not in docs/reference.md"
    );
    assert_eq!(in_rules.difference(&exported).collect::<Vec<_>>(), [""; 0], "not exported");
}

#[test]
#[ignore = "needs tests/run"]
fn what_comes_after_the_first_sync_pages_whatever_the_deployers_clock_says() {
    let cluster = Cluster::empty();
    let accident = |name: &str, minutes_ago: i64| {
        let mut release = Release::new("default", name);
        // A revision takes an hour.
        release.clock = Timestamp::now() - SignedDuration::from_mins(minutes_ago + 60);
        release.deploy(production());
        release.deploy(hotfix());
        cluster.create(&release.secrets());
    };
    let paging = |daemon: &Daemon, release: &str| {
        daemon.metrics().find("finding_paging", &[("release", release)])
    };
    accident("old", 120);
    accident("recent", 10);
    let logbook = Logbook::on(&cluster);
    let mut daemon = logbook.serve("");
    accident("watched", 120);
    eventually_eq(Some(1.0), || paging(&daemon, "watched"));

    daemon.terminate();
    accident("unwatched", 120);
    let daemon = logbook.serve("");
    let all = ["old", "recent", "watched", "unwatched"].map(|release| paging(&daemon, release));
    assert_eq!(all, [0.0, 1.0, 1.0, 1.0].map(Some));
}

#[test]
#[ignore = "needs tests/run"]
fn a_record_is_measured_as_the_api_server_measures_it() {
    const LIMIT: usize = 1 << 20;
    let cluster = Cluster::empty();
    // Helm also reads a record that is not compressed, and JSON may end in spaces.
    let of_size = |name: &str, bytes: usize| {
        let mut release = Release::new("default", name);
        let revision = release.deploy(production());
        let mut json = revision.record.to_string();
        json += &" ".repeat(bytes / 4 * 3 - json.len());
        let mut secret = revision.secret();
        secret["data"]["release"] = BASE64_STANDARD.encode(BASE64_STANDARD.encode(json)).into();
        secret
    };
    cluster.create(&[of_size("listed", LIMIT)]);
    let logbook = Logbook::on(&cluster);
    let daemon = logbook.serve("");
    cluster.create(&[of_size("watched", LIMIT - 4)]);
    let size = |release| daemon.metrics().find("release_record_bytes", &[("release", release)]);
    eventually_eq([LIMIT, LIMIT - 4].map(|it| Some(it as f64)), || ["listed", "watched"].map(size));

    cluster.write("over.json", of_size("over", LIMIT + 4).to_string());
    let refused = cluster.kubectl(["create", "-f", cluster.path("over.json").to_str().unwrap()]);
    assert!(refused.exits(1).stderr.contains("Too long"));
}

#[rstest]
#[ignore = "needs tests/run"]
fn an_accident_pages_once_until_it_is_repaired_and_shows_on_the_dashboard(
    #[values(Scrape::AsTheChartAsks, Scrape::AsOnOpenShift)] scrape: Scrape,
) {
    let cluster = Cluster::empty().with_chart();
    let helm = cluster.helm(HelmVersion::V4, ON_CALL_FOR);
    cluster.create(&Release::with_accident(ON_CALL_FOR, "long-ago").secrets());
    helm.run("install app chart -f prod.yaml");
    let logbook = Logbook::on(&cluster);
    let mut daemon = logbook.serve("");
    let monitoring = Monitoring::start(&daemon, scrape);
    monitoring.wait_for(r#"ALERTS{alertname="HelmValuesLostEarlier", release="long-ago"}"#);

    helm.run("upgrade app chart --set image.tag=1.4.1");
    let page = monitoring.notified(1).remove(0);
    let id = page["labels"]["id"].as_str().unwrap();
    let says = |annotation: &str| page["annotations"][annotation].as_str().unwrap();
    assert_eq!(
        says("summary"),
        "app in shop lost 8 values in revision 2 (harm: capacity). \
         Deployment/app: replicas, memory limits, cpu requests and memory requests fell by half or more"
    );
    for line in [
        "\nLost: replicaCount, resources.{limits,requests}, config.{gatewayTimeout,gatewayUrl,profile}",
        "\nCause: Only image.tag was supplied: probably `helm upgrade --set` without the values files.",
        "\nFix, back to revision 1: helm-logbook fix app -n shop --to ",
    ] {
        assert!(says("description").contains(line), "{line} in {page:#}");
    }
    let scraped = daemon.metrics().text;
    assert!(["pay.example.org", "500m", "2Gi", "1.4.1"].iter().all(|it| !scraped.contains(it)));
    let command = says("command")
        .strip_prefix("kubectl exec -n ops deploy/logbook -- helm-logbook ")
        .unwrap();
    assert!(logbook.run(command).success().contains("helm-logbook fix app -n shop"));
    let linked = get(says("link")).unwrap();
    assert!(linked.status == 200 && linked.body.contains("replicaCount"), "{linked:?}");
    dashboard::assert_every_query_has_data(&monitoring, ON_CALL_FOR);

    // Neither a new pod nor a partial repair is news.
    let since = || {
        monitoring.wait_for(r#"ALERTS_FOR_STATE{alertname="HelmValuesLost"}"#)["value"][1].clone()
    };
    let first_fired = since();
    daemon.terminate();
    monitoring.wait_for("max_over_time(up[5s]) == 0");
    let daemon = logbook.serve("");
    monitoring.scrape(&daemon);
    helm.run("upgrade app chart --reuse-values --set replicaCount=6");
    monitoring.wait_for("finding:helm_logbook_finding_keys:paging == 7");
    assert_eq!(since(), first_fired);

    helm.run("rollback app 1");
    monitoring.notified(2);

    helm.run("upgrade app chart --set image.tag=1.4.2");
    let second = monitoring.notified(3)[2]["labels"]["id"].clone();
    logbook
        .run(["ack", second.as_str().unwrap(), "--reason", "Scaled down for the night"])
        .success();

    let story =
        |alerts: Value| (column(&alerts, "status"), column(&column(&alerts, "labels"), "id"));
    let expected =
        (json!(["firing", "resolved", "firing", "resolved"]), json!([id, id, second, second]));
    eventually_eq(expected, || story(monitoring.notified(4).into()));
    assert_ne!(second, id);

    let events = logbook.json("events app");
    let timeline = "install upgrade page upgrade rollback resolution upgrade page acknowledgement";
    assert_eq!(column(&events, "kind"), timeline.split(' ').collect::<Value>());
    assert_eq!(events[2]["at"], logbook.json(["findings", "--id", id])[0]["detected_at"]);
}
