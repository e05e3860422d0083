//! What Helm and its users meet.

use serde_json::{Value, json};

use super::Guarded;
use crate::support::{Helm, HelmVersion, Release, User, column, eventually_eq, rows};

const HOTFIX: &str = "upgrade app chart --set image.tag=1.4.1";
const PASSWORD: &str = "hunter2-4711";

impl Guarded {
    /// Has the pipeline install `app`, and gives the operator's Helm. Helm 4 stores ConfigMaps.
    fn install(&self, version: HelmVersion, namespace: &str) -> Helm<'_> {
        let driver = if version == HelmVersion::V3 { "secret" } else { "configmap" };
        let helm = self.cluster.helm(version, namespace).env("HELM_DRIVER", driver);
        helm.as_user(User::Pipeline)
            .run(format!("install app chart -f prod.yaml --set database.password={PASSWORD}"));
        helm.as_user(User::Operator)
    }

    fn actors(&self, namespace: &str) -> Value {
        column(&self.logbook.json(format!("history app -n {namespace}")), "actor")
    }
}

#[test]
#[ignore = "needs tests/run"]
fn deny_refuses_an_accident_before_anything_is_applied_and_lets_the_label_and_a_rollback_through() {
    let guarded = Guarded::start("--guard deny", "").registered();
    for version in HelmVersion::BOTH {
        let namespace = version.to_string();
        let helm = guarded.install(version, &namespace);
        guarded.catch_up(&namespace, 1);
        let deployments = || {
            guarded.cluster.kubectl(["get", "deployments", "-n", &namespace, "-o", "json"]).json()
        };
        let before = deployments();

        let refusal = helm.try_run(HOTFIX).exits(1).stderr;
        for expected in [
            "replicaCount",
            "database.password",
            "--reset-then-reuse-values",
            "--labels logbook-intended=",
        ] {
            assert!(refusal.contains(expected), "{refusal}");
        }
        assert!(!refusal.contains(PASSWORD), "{refusal}");
        assert_eq!(
            (deployments(), &before["items"][0]["spec"]["replicas"]),
            (before.clone(), &json!(6))
        );
        assert_eq!(rows(&helm.try_run("history app -o json").json()).len(), 1);

        helm.run(format!("{HOTFIX} --labels logbook-intended=CHG-1"));
        helm.as_user(User::Pipeline).run("upgrade app chart -f prod.yaml");
        guarded.catch_up(&namespace, 3);
        // Revision 3 inherited the label, which covers no other loss.
        helm.try_run("upgrade app chart --reset-values").exits(1);
        helm.run("rollback app 2");
        guarded.catch_up(&namespace, 4);

        assert_eq!(
            guarded.actors(&namespace),
            json!(["pipeline", "operator", "pipeline", "operator"])
        );
        let findings = guarded.logbook.json(format!("findings -n {namespace} --state all"));
        let declared = rows(&findings).iter().find(|finding| finding["revision"] == 2).unwrap();
        assert_eq!([&declared["actor"], &declared["acknowledgement"]["by"]], ["operator", "label"]);
        let actors =
            |question| column(&guarded.logbook.json(format!("{question} -n {namespace}")), "actor");
        assert_eq!(actors("blame app replicaCount"), json!(["operator"]));
        assert_eq!(rows(&actors("changes --path replicaCount")).last().unwrap(), "operator");
    }
    let log = guarded.daemon.log();
    let refusals = log
        .lines()
        .filter(|line| line.contains("outcome=refused") && line.contains("actor=operator"));
    assert_eq!((guarded.answered("refused"), refusals.count()), (4.0, 4), "{log}");
    assert!(!log.contains(PASSWORD));
}

#[test]
#[ignore = "needs tests/run"]
fn events_name_who_was_refused_and_who_uninstalled() {
    let guarded = Guarded::start("--guard deny", "").registered();
    for (version, uninstall) in [(HelmVersion::V3, "--keep-history"), (HelmVersion::V4, "")] {
        let namespace = version.to_string();
        let operator = guarded.install(version, &namespace);
        guarded.catch_up(&namespace, 1);
        // A repeat is the same refusal, and a dry run is none.
        operator.try_run(HOTFIX).exits(1);
        operator.try_run(HOTFIX).exits(1);
        operator.run("upgrade app chart --reset-values --dry-run=server");
        operator.as_user(User::Admin).run(format!("uninstall app {uninstall}"));

        let events = || guarded.logbook.json(format!("events app -n {namespace}"));
        let expected =
            (json!(["install", "refusal", "uninstall"]), json!(["pipeline", "operator", "admin"]));
        eventually_eq(expected, || {
            let events = events();
            (column(&events, "kind"), column(&events, "actor"))
        });
        let refusal = events()[1].to_string();
        assert!(refusal.contains("replicaCount") && !refusal.contains(PASSWORD), "{refusal}");
    }
}

#[test]
#[ignore = "needs tests/run"]
fn a_revision_that_the_guard_was_not_shown_is_counted_once() {
    let guarded = Guarded::start("--guard deny --guard-exempt logbook", "");
    let bypasses = |guarded: &Guarded| guarded.daemon.metrics().sum("guard_bypassed_total", &[]);
    let helms = HelmVersion::BOTH.map(|version| (version, version.to_string()));
    for (version, namespace) in &helms {
        guarded.install(*version, namespace);
        guarded.catch_up(namespace, 1);
    }
    assert_eq!(bypasses(&guarded), 2.0);
    assert!(guarded.daemon.log().contains("did not call it for helm3/sh.helm.release.v1.app.v1"));

    // Neither a restored copy, an exempt namespace nor a revision that the guard saw is a bypass.
    let guarded = guarded.registered();
    guarded.cluster.create(&Release::with_accident("default", "restored").secrets());
    guarded.install(HelmVersion::V3, "logbook");
    for (version, _) in helms {
        guarded.install(version, &format!("seen-{version}"));
        guarded.catch_up(&format!("seen-{version}"), 1);
    }
    assert_eq!(bypasses(&guarded), 2.0);
}

#[test]
#[ignore = "needs tests/run"]
fn the_policy_sets_the_mode_of_a_namespace_and_our_own_is_exempt() {
    let policy = "rules: [{namespace: 'helm*', guard: warn}, {namespace: dev, guard: record}]";
    let guarded = Guarded::start("--guard deny", policy).registered();
    let [v3, v4] = HelmVersion::BOTH;
    for (version, namespace, warns, actor) in [
        (v3, "helm3", true, json!("operator")),
        (v4, "helm4", true, json!("operator")),
        (v4, "dev", false, json!("operator")),
        (v3, "logbook", false, Value::Null),
    ] {
        let helm = guarded.install(version, namespace);
        guarded.catch_up(namespace, 1);
        let printed = helm.try_run(HOTFIX).exits(0).stderr;
        assert_eq!(
            printed.contains("Revision 2 lost") && printed.contains("replicaCount"),
            warns,
            "{printed}"
        );
        assert!(!printed.contains(PASSWORD), "{printed}");

        guarded.catch_up(namespace, 2);
        let finding = &guarded.logbook.json(format!("findings -n {namespace}"))[0];
        assert_eq!([&finding["severity"], &finding["actor"]], [&json!("critical"), &actor]);
    }
}

#[test]
#[ignore = "needs tests/run"]
fn upgrades_back_to_back_are_judged_and_the_usual_deployer_may_do_what_another_may_not() {
    let guarded = Guarded::start("--guard deny", "").registered();
    for version in HelmVersion::BOTH {
        let namespace = version.to_string();
        let operator = guarded.install(version, &namespace);
        let pipeline = operator.as_user(User::Pipeline);
        for tag in ["v1", "v2", "v3"] {
            // Helm prunes just before it writes.
            pipeline.run(format!(
                "upgrade app chart --history-max 2 --reset-then-reuse-values --set image.tag={tag}"
            ));
        }
        let to_the_default = "upgrade app chart --reset-then-reuse-values --set replicaCount=2";
        operator.try_run(to_the_default).exits(1);
        pipeline.run(to_the_default);
        guarded.catch_up(&namespace, 5);
        assert_eq!(guarded.actors(&namespace), json!(vec!["pipeline"; 5]));
    }
    assert_eq!(["passed", "refused"].map(|outcome| guarded.answered(outcome)), [8.0, 2.0]);
}

#[test]
#[ignore = "needs tests/run"]
fn upgrades_go_through_while_the_daemon_hangs_or_is_stopped() {
    let mut guarded = Guarded::start("--guard deny", "").registered();
    for version in HelmVersion::BOTH {
        guarded.install(version, &version.to_string());
        guarded.catch_up(&version.to_string(), 1);
    }
    let upgrade_both = |guarded: &Guarded, command: &str| {
        guarded.cluster.helm(HelmVersion::V3, "helm3").run(command);
        guarded.cluster.helm(HelmVersion::V4, "helm4").env("HELM_DRIVER", "configmap").run(command);
    };
    guarded.daemon.signal("STOP");
    upgrade_both(&guarded, HOTFIX);
    guarded.daemon.signal("CONT");
    guarded.catch_up("helm3", 2);
    assert_eq!(guarded.actors("helm3"), json!(["pipeline", null]));
    assert_eq!(
        (
            guarded.logbook.json("findings -n helm3")[0]["severity"].clone(),
            guarded.answered("refused")
        ),
        (json!("critical"), 0.0)
    );

    assert!(guarded.daemon.terminate().success());
    upgrade_both(&guarded, "upgrade app chart -f prod.yaml");
    upgrade_both(&guarded, HOTFIX);
}

#[test]
#[ignore = "needs tests/run"]
fn every_route_is_refused_but_a_reinstall_and_a_controller_is_told_its_own_way_through() {
    let guarded = Guarded::start("--guard deny", "").registered();
    let label = "kind: Deployment\nmetadata:\n  labels:\n    helm.toolkit.fluxcd.io/name: app\n";
    guarded.cluster.copy_chart("flux", |text| text.replace("kind: Deployment\nmetadata:\n", label));
    guarded.cluster.copy_chart("moved", |text| {
        let text = text.replace("version: 1.0.0\ndependencies", "version: 2.0.0\ndependencies");
        text.replace("\nconfig:", "\nsettings:").replace(".Values.config", ".Values.settings")
    });
    let helm = guarded.cluster.helm(HelmVersion::V3, "shop");
    helm.run("install app chart -f prod.yaml");
    guarded.catch_up("shop", 1);

    for (upgrade, expected) in [
        ("upgrade app moved -f prod.yaml", "config.gatewayUrl to settings.gatewayUrl"),
        ("upgrade app chart -f prod.yaml --set config.gatewayUrl=", "Set the variable"),
        (
            "upgrade app flux --reset-values",
            "set global.logbook-intended in the HelmRelease's values",
        ),
    ] {
        let refusal = helm.try_run(upgrade).exits(1).stderr;
        assert!(refusal.contains(expected), "{refusal}");
    }
    helm.run("upgrade app flux --set global.logbook-intended=CHG-1");
    helm.run("upgrade app chart -f prod.yaml");
    guarded.catch_up("shop", 3);

    helm.run("uninstall app");
    let printed = helm.try_run("install app chart").exits(0).stderr;
    assert!(printed.contains("of the installation before"), "{printed}");
}
