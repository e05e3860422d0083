//! The pages of a release whose history is odd.

use serde_json::{Value, json};

use crate::support::{Daemon, Logbook, Release, production};

const APP: &str = "/releases/shop/app";

fn serving(secrets: &[Value]) -> (Daemon, Logbook) {
    let logbook = Logbook::of(secrets);
    (logbook.demo(""), logbook)
}

/// The addresses behind the plot's bars, oldest first.
fn bars(daemon: &Daemon) -> Vec<String> {
    let links = daemon.page(APP).links().into_iter();
    links.filter(|(text, _)| text.starts_with("Revision ")).map(|(_, link)| link).collect()
}

#[test]
fn an_upgrade_after_a_failed_install_is_compared_with_nothing_and_the_box_says_so() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"replicaCount": 4})).status("failed");
    app.deploy(json!({"replicaCount": 6}));
    let (daemon, _logbook) = serving(&app.secrets());

    let diff = daemon.page(&bars(&daemon)[1]);
    diff.says("Before the install").says("replicaCount not set 6");
    assert_eq!(diff.chosen("from"), "What ran before");
}

#[test]
fn where_the_past_is_not_known_the_revision_before_stands_in_or_the_page_says_so() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({}));
    app.deploy(json!({"replicaCount": 4})).status("failed");
    app.deploy(json!({"replicaCount": 6}));
    let (daemon, _logbook) = serving(&app.secrets()[1..]);

    let diff = daemon.page(&bars(&daemon)[1]);
    diff.says("replicaCount 4 6");
    assert!(diff.chosen("from").starts_with("2 · failed"));
    daemon.page(&format!("{APP}/diff?to=2")).says("what ran before it is not known");
}

#[test]
fn a_reinstall_is_compared_with_what_ran_before_and_no_two_revisions_read_alike() {
    let overrides = |number| Value::from_iter((0..number).map(|n| (format!("key{n}"), json!(n))));
    let mut first = Release::new("shop", "app");
    first.deploy(overrides(16));
    let mut second = first.reinstalled();
    second.deploy(overrides(2));
    let (daemon, _logbook) = serving(&[first.secrets(), second.secrets()].concat());

    let diff = daemon.page(&bars(&daemon)[1]);
    diff.says("14 differences Revision 1 of installation 1 Revision 1 of installation 2");
    assert_eq!(diff.html.matches(r#"<tr class="removed">"#).count(), 14);
    assert!(diff.chosen("from").starts_with("1 of installation 1"));
}

#[test]
fn the_plot_the_list_and_the_boxes_show_gaps_reinstalls_and_an_uninstall() {
    let mut first = Release::new("shop", "app");
    for replicas in 1..=4 {
        first.deploy(json!({"replicaCount": replicas}));
    }
    let mut second = first.reinstalled();
    second.deploy(json!({})).status("uninstalled");
    let mut secrets = [first.secrets(), second.secrets()].concat();
    secrets.drain(1..3);
    let (daemon, _logbook) = serving(&secrets);

    let page = daemon.page(APP);
    let breaks = [
        "Uninstalled",
        "Uninstalled, and reinstalled as installation 2",
        "Revisions 2–3 are not on record",
    ];
    let mut plotted = page.texts(r#"<g class="break">\s*<title>(.*?)</title>"#);
    plotted.reverse();
    assert_eq!(plotted, breaks);
    assert_eq!(page.texts(r#"<tr class="group"><th colspan="6">([^<]*)"#), breaks);
    assert_eq!(page.texts("<option disabled>(.*?)</option>"), [breaks, breaks].concat());
    daemon.page(&bars(&daemon)[1]).says("Revisions between these two are not on record");
}

#[test]
fn the_values_of_a_failed_upgrade_say_so_and_lead_to_those_that_run() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"replicaCount": 6}));
    app.deploy(json!({"replicaCount": 20})).status("failed");
    let (daemon, _logbook) = serving(&app.secrets());

    let values = daemon.page(&daemon.page(APP).link("Values"));
    values.says("Revision 2 failed.").says("replicaCount 20");
    let running = daemon.page(&values.link("its values"));
    running.says("replicaCount 6").omits("The deployed one is");
}

#[test]
fn the_address_of_a_tab_shows_the_same_after_an_upgrade() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"replicaCount": 4}));
    app.deploy(json!({"replicaCount": 6}));
    let (daemon, logbook) = serving(&app.secrets());
    let tabs = ["Diff", "Values"].map(|tab| daemon.page(APP).link(tab));
    drop(daemon);

    app.deploy(json!({"replicaCount": 9}));
    logbook.scan(&app.secrets());
    let daemon = logbook.demo("");
    daemon.page(&tabs[0]).says("replicaCount 4 6");
    daemon.page(&tabs[1]).says("replicaCount 6");
}

#[test]
fn an_origin_that_is_younger_than_its_value_has_a_revision_of_its_own() {
    let mut app = Release::new("shop", "app");
    app.defaults = json!({"timeout": "9s"});
    app.deploy(json!({}));
    app.deploy(json!({"timeout": "9s"}));
    app.defaults = json!({"timeout": "30s"});
    app.deploy(json!({"timeout": "9s"}));
    let (daemon, _logbook) = serving(&app.secrets());
    daemon
        .page(&format!("{APP}/values"))
        .says(r#""9s" "30s" supplied since revision 2 revision 1"#);
}

#[test]
fn defaults_that_a_reuse_kept_are_called_the_old_charts_for_as_long_as_they_are() {
    let mut app = Release::new("shop", "app");
    app.deploy(production());
    app.chart_version = "2.0.0".into();
    app.reuse_values();
    app.reuse_values();
    let (daemon, _logbook) = serving(&app.secrets());
    daemon.page(&format!("{APP}/blame?path=license")).says("3 has an earlier chart's defaults");

    app.defaults["probe"] = json!(true);
    app.deploy(production());
    let (daemon, _logbook) = serving(&app.secrets());

    let says_old = |revision| {
        let values = daemon.page(&format!("{APP}/values?revision={revision}"));
        values.text().contains("old chart's default")
    };
    assert_eq!([1, 2, 3, 4].map(says_old), [false, true, true, false]);
}

#[test]
fn a_text_of_many_lines_is_shown_by_line_with_those_marked_that_changed() {
    let text = |last: &str| format!("{}{last}\n", "p, role:dev, get\n".repeat(20));
    let mut app = Release::new("shop", "app");
    app.defaults["rbac"] = json!({"policy.csv": text("g, nobody")});
    app.deploy(json!({}));
    app.deploy(json!({"rbac": {"policy.csv": text("g, ops")}, "motd": "good\nmorning"}));
    let (daemon, _logbook) = serving(&app.secrets());

    let marked = |path: &str, mark: &str| {
        let page = daemon.page(&format!("{APP}/{path}"));
        assert!(!page.texts("<table(.*)</table>")[0].contains(r"\n"), "{path}");
        page.texts(&format!(r#"<code class="{mark}">(.*?)</code>"#))
    };
    assert_eq!(marked("blame?path=rbac", "went"), ["g, nobody"]);
    assert_eq!(marked("blame?path=rbac", "came")[0], "g, ops");
    assert_eq!(marked("diff", "came")[..2], ["good", "morning"]);
    for search in ["policy.csv", "rbac.policy.csv", r"rbac.policy%5C.csv", "G,+OPS"] {
        assert_eq!(marked(&format!("values?q={search}"), "came"), ["g, ops"], "{search}");
    }
}

#[test]
fn a_mistake_keeps_the_form_with_what_was_typed_and_offers_what_there_is() {
    let (daemon, _logbook) = serving(&Release::with_accident("shop", "app").secrets());

    let values = daemon.any_page(&format!("{APP}/values?revision=1&q=replica&origin=all"));
    assert_eq!(values.status, 400);
    values.says("There is no origin “all”.").omits("variant");
    assert!(values.chosen("revision").starts_with("1 ·") && values.html.contains(r#"="replica""#));
    daemon.page(&values.link("supplied")).says("replicaCount 6");

    let diff = daemon.any_page(&format!("{APP}/diff?from=9&to=2&layer=computed"));
    assert_eq!(diff.status, 404);
    diff.says("Revision 9 of this release is not on record.");
    daemon.page(&diff.link("Revision 1")).says("replicaCount 6 2");

    let blame = daemon.any_page(&format!("{APP}/blame?path=env%5Bx"));
    assert!(blame.status == 400 && blame.html.contains(r#"name="path" value="env[x""#));
}

#[test]
fn the_cause_of_a_failure_is_whole_in_the_list_and_beside_its_diff() {
    let cause = format!("Upgrade failed: {}field is immutable", "cannot patch it: ".repeat(30));
    let mut app = Release::new("shop", "app");
    app.deploy(production());
    app.deploy(production()).status("failed").description(&cause);
    let (daemon, _logbook) = serving(&app.secrets());
    daemon.page(APP).says(&cause);
    daemon.page(&format!("{APP}/diff")).says(&cause);
}

#[test]
fn a_hit_deep_in_a_long_value_is_marked_and_out_of_its_fold() {
    let lines = |number| "keep = true\n".repeat(number);
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"settings": format!("{}Timeout = 30\n{}", lines(40), lines(20))}));
    let (daemon, _logbook) = serving(&app.secrets());
    let page = daemon.page(&format!("{APP}/values?q=timeout+%3D"));
    assert_eq!(page.texts("<mark>(.*?)</mark>"), ["Timeout ="]);
    assert_eq!(page.texts("<summary>(.*?)</summary>"), ["28 more lines", "20 more lines"]);
}

#[test]
fn the_words_that_changed_in_a_long_line_are_marked() {
    let values = |number: u32| {
        let line = |length| format!("{}--pool={number} --retry", "--verbose ".repeat(length));
        json!({"cell": line(3), "line": line(30), "text": format!("first\n{}\n", line(30))})
    };
    let mut app = Release::new("shop", "app");
    app.deploy(values(8));
    app.deploy(values(16));
    let (daemon, _logbook) = serving(&app.secrets());
    let marks = daemon.page(&format!("{APP}/diff")).texts("<mark>(.*?)</mark>");
    assert_eq!(marks, ["8", "16"].repeat(3));
}
