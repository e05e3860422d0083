//! A finding's `advice` and `steps`, pasted into a shell.

use serde_json::{Value, json};

use super::app::{App, HOTFIX, INSTALL, step, text, with_each_helm};
use super::charts::Chart;
use super::source::Source;
use crate::support::{HelmVersion, column, eventually, rows};

/// Installs, loses the values, and upgrades until Helm has pruned revision 1. Gives that revision's
/// resources.
fn lose_values_and_prune(app: &App, mut record: impl FnMut(usize)) -> Value {
    app.helm.run(INSTALL);
    let sound = app.live();
    record(1);
    for revision in 2..=13 {
        app.helm.run(format!("upgrade app chart-1.0.0 --set image.tag=1.4.{revision}"));
        record(revision);
    }
    let kept = column(&app.helm.try_run("history app -o json").json(), "revision");
    assert!(!rows(&kept).contains(&json!(1)), "{kept}");
    sound
}

#[test]
#[ignore = "needs tests/run"]
fn the_newest_of_two_losses_leads_back_to_before_both() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        let sound = app.live();
        app.deploy("upgrade app chart-1.0.0 -f common.yaml -f prod.yaml --set image.tag=1.4.0,database.password=");
        let pages = app.deploy(HOTFIX);
        assert_eq!(column(&json!(pages), "revision"), json!([3, 2]));
        assert_eq!(column(&json!(pages), "target"), json!([1, 1]));
        let plain = format!("helm rollback app 1 -n {} --kube-context test", app.helm.namespace);
        assert_eq!(pages[0]["advice"] == plain, app.helm.version == HelmVersion::V3);

        app.follow(&pages[0]);
        assert_eq!(app.live(), sound);
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_resolved_finding_names_the_loss_that_is_still_open() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        app.deploy("upgrade app chart-1.0.0 -f common.yaml -f prod.yaml --set image.tag=1.4.0,database.password=");
        let pages = app.deploy(HOTFIX);
        let left = app.deploy("rollback app 2");
        assert_eq!(column(&json!(left), "id"), json!([pages[1]["id"]]));

        let newer =
            &app.logbook.json(["findings", "--id", text(&pages[0]["id"]), "--state", "all"])[0];
        assert_eq!(
            (&newer["state"], &newer["also_open"]),
            (&json!("resolved"), &json!([pages[1]["id"]]))
        );
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_rollback_across_two_major_versions_says_so_and_what_else_it_undoes() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        let sound = app.live();
        let page = &app.deploy("upgrade app chart-3.0.0 --set image.tag=1.4.1")[0];
        step(page, &["3.0.0", "1.0.0", "2 major versions"]);
        step(page, &["image.tag", "1.4.1", "1.4.0"]);

        app.follow(page);
        assert_eq!(app.live(), sound);
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn the_advice_brings_back_a_revision_that_helm_has_pruned() {
    with_each_helm(|app| {
        let sound = lose_values_and_prune(&app, |_| drop(app.pages()));
        let page = &app.pages()[0];
        assert_eq!(page["target"], 1);

        app.follow(page);
        assert_eq!(app.live(), sound);
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn on_a_laptop_the_advice_reaches_a_pruned_revision_through_the_daemons_pod() {
    with_each_helm(|mut app| {
        app.logbook = app.logbook.env("HELM_LOGBOOK_RUNS_IN", "audit/logbook");
        let daemon = app.logbook.serve("");
        app.shell.pretend_pod("audit", "logbook", &app.logbook);
        app.shell.export("HELM_LOGBOOK_SERVER", daemon.url(""));
        let ask = |question: &str| app.shell.run(&format!("helm-logbook {question} -o json"));
        let pages = || -> Vec<Value> {
            let findings = ask("findings").json();
            rows(&findings)
                .iter()
                .filter(|finding| finding["severity"] == "critical")
                .cloned()
                .collect()
        };
        let sound = lose_values_and_prune(&app, |revisions| {
            eventually("the revision is on record", || {
                let history =
                    serde_json::from_str::<Vec<Value>>(&ask("history app").stdout).ok()?;
                (history.len() == revisions && history.last()?["status"] == "deployed")
                    .then_some(())
            });
        });
        let page = eventually("the page is open", || pages().pop());
        assert!(text(&page["advice"]).ends_with("--runs-in audit/logbook"), "{page:#}");

        app.follow(&page);
        assert_eq!(app.live(), sound);
        eventually("the page is resolved", || pages().is_empty().then_some(()));
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_bare_rollback_to_a_repaired_accident_pages_again() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        let sound = app.live();
        app.follow(&app.deploy(HOTFIX)[0]);
        app.assert_no_page();

        let pages = app.deploy("rollback app");
        assert_eq!(column(&json!(pages), "revision"), json!([4]));
        assert_eq!(pages[0]["target"], 3);
        app.follow(&pages[0]);
        assert_eq!(app.live(), sound);
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn after_a_reinstall_the_advice_asks_for_the_chart_and_upgrades() {
    with_each_helm(|mut app| {
        app.deploy(INSTALL);
        app.deploy("uninstall app");
        let page = &app.deploy("install app chart-1.0.0 --set image.tag=1.4.1")[0];
        let refusal = app.paste(text(&page["advice"]));
        assert!(refusal.code != Some(0) && refusal.stderr.contains("CHART"), "{refusal:?}");

        app.name_chart(Chart::First);
        app.follow(page);
        assert_eq!(
            app.helm.values("app"),
            Source { tag: "1.4.1".into(), ..Source::first() }.values()
        );
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn check_tells_an_upgrade_that_repairs_from_one_that_does_not() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        app.deploy(HOTFIX);
        for (files, status) in [("", 1), ("-f common.yaml -f prod.yaml", 0)] {
            let dry_run = app.helm.run(format!("{HOTFIX} {files} --dry-run=server -o json"));
            app.logbook.run_with_input("check --repairs", dry_run).exits(status);
        }
    });
}
