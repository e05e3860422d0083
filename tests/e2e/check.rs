//! `check`, on what real Helm prints for a dry run.

use serde_json::{Value, json};

use crate::support::{Cluster, Helm, HelmVersion, Logbook, Outcome, User, column, rows};

const HOTFIX: &str = "upgrade app chart --set image.tag=1.4.1";

fn dry_run(helm: &Helm, command: &str) -> String {
    helm.run(format!("{command} --dry-run=server -o json"))
}

fn check(logbook: &Logbook, helm: &Helm, command: &str, flags: &str) -> Outcome {
    logbook.run_with_input(format!("check {flags}"), dry_run(helm, command))
}

/// What `check` and the daemon must agree on. Ids and times are of one run of Helm, and masks of
/// one key.
fn verdicts(findings: &Value, revision: usize) -> Vec<String> {
    let fields = [
        "kind",
        "severity",
        "state",
        "baseline",
        "baseline_id",
        "summary",
        "reasons",
        "effects",
        "keys",
    ];
    let mask = regex::Regex::new("<masked:[0-9a-f]{8}>").unwrap();
    let verdict = |finding: &Value| {
        mask.replace_all(&json!(fields.map(|field| &finding[field])).to_string(), "").into()
    };
    let mut verdicts: Vec<_> =
        rows(findings).iter().filter(|row| row["revision"] == revision).map(verdict).collect();
    verdicts.sort();
    verdicts
}

#[test]
#[ignore = "needs tests/run"]
fn check_gives_the_verdict_that_the_logbook_then_gives() {
    let cluster = Cluster::empty().with_chart();
    cluster.write("typos.yaml", "replicaCont: 3\nimage: {tag: 1.10}\n");
    let steps = [
        ("upgrade --install app chart -f prod.yaml -f typos.yaml", 0),
        ("upgrade app chart -f prod.yaml --set database.password=hunter2-4711", 0),
        ("upgrade app chart --reuse-values --set image.tag=1.4.2", 0),
        (HOTFIX, 1),
        ("upgrade app chart -f prod.yaml", 0),
        ("upgrade app chart --reset-values", 1),
    ];
    for (version, driver) in [(HelmVersion::V3, "secret"), (HelmVersion::V4, "configmap")] {
        let helm = cluster.helm(version, &version.to_string()).env("HELM_DRIVER", driver);
        // As for a plugin that was given no namespace.
        let (checker, logbook) =
            (Logbook::on(&cluster).env("HELM_NAMESPACE", "default"), Logbook::on(&cluster));
        let mut kinds = Vec::new();
        for (revision, (command, exit)) in (1..).zip(steps) {
            let foreseen = check(&checker, &helm, command, "-o json").exits(exit).json();
            let yaml = helm.run(format!("{command} --dry-run=server -o yaml"));
            let from_yaml = checker.run_with_input("check -o json", yaml).exits(exit).json();
            helm.run(command);
            logbook.json(format!("scan -n {}", helm.namespace));
            let recorded = logbook.json("findings --state all");

            assert_eq!(
                verdicts(&foreseen, revision),
                verdicts(&recorded, revision),
                "{version} {command}"
            );
            assert_eq!(
                verdicts(&from_yaml, revision),
                verdicts(&recorded, revision),
                "{version} {command}"
            );
            assert!(!foreseen.to_string().contains("hunter2"), "{foreseen}");
            kinds.extend(rows(&column(&foreseen, "kind")).to_vec());
        }
        assert!(
            ["unread-key", "type-trap", "values-lost"]
                .iter()
                .all(|kind| kinds.contains(&json!(kind))),
            "{kinds:?}"
        );
        assert!(!checker.db().exists());
    }
}

#[test]
#[ignore = "needs tests/run"]
fn check_names_the_keys_and_a_flag_that_keeps_them_and_lets_an_intended_loss_through() {
    let cluster = Cluster::empty().with_chart();
    let logbook = Logbook::on(&cluster);
    for version in HelmVersion::BOTH {
        let helm = cluster.helm(version, &version.to_string());
        helm.run("install app chart -f prod.yaml --labels logbook-intended=CHG-1");

        let report = check(&logbook, &helm, HOTFIX, "").exits(1).stdout;
        assert!(
            report.contains("replicaCount") && report.contains("--reset-then-reuse-values"),
            "{report}"
        );
        assert_eq!(
            check(&logbook, &helm, &format!("{HOTFIX} --reset-then-reuse-values"), "").success(),
            ""
        );

        check(&logbook, &helm, HOTFIX, "--intended").exits(0);
        check(&logbook, &helm, HOTFIX, "--intended=CHG-2").exits(0);
        check(&logbook, &helm, HOTFIX, "--intended=CHG-1").exits(1);

        let edit = "upgrade app chart -f prod.yaml --set config.gatewayTimeot=1s";
        check(&logbook, &helm, edit, "").exits(0);
        check(&logbook, &helm, edit, "--fail-on warning").exits(1);
    }
}

#[test]
#[ignore = "needs tests/run"]
fn check_never_passes_what_it_could_not_judge() {
    let cluster = Cluster::empty().with_chart();
    let logbook = Logbook::on(&cluster);
    let fails_with = |logbook: &Logbook, input: &str, expected: &str| {
        let error = logbook.run_with_input("check", input).error();
        assert!(error.contains(expected), "{error}");
    };
    for version in HelmVersion::BOTH {
        let helm = cluster.helm(version, &version.to_string());
        helm.run("install app chart -f prod.yaml");
        let early = dry_run(&helm, HOTFIX);
        let with_secret = "upgrade app chart -f prod.yaml --set database.password=hunter2-4711";

        fails_with(
            &logbook,
            &helm.try_run("upgrade app missing --dry-run=server -o json").stdout,
            "probably failed",
        );
        fails_with(&logbook, &helm.run(format!("{HOTFIX} --dry-run=server")), "add `-o json`");
        fails_with(
            &logbook,
            &dry_run(&helm, &format!("{with_secret} --hide-secret")),
            "leave out --hide-secret",
        );
        fails_with(
            &Logbook::new().env("KUBECONFIG", cluster.kubeconfig_of(User::Guest)),
            &early,
            "credentials",
        );
        fails_with(&logbook, &helm.run(format!("{with_secret} -o json")), "add --dry-run=server");
        fails_with(&logbook, &early, "run it again");
        helm.run("uninstall app");
        fails_with(&logbook, &early, "--context");
    }
}

#[test]
#[ignore = "needs tests/run"]
fn check_reads_past_helms_notices_and_needs_only_to_list_the_secrets_of_one_namespace() {
    let cluster = Cluster::empty().with_chart();
    cluster.write("base/Chart.yaml", "{apiVersion: v2, name: base, version: 1.0.0}");
    let dependencies = "dependencies: [{name: base, version: 1.0.0, repository: 'file://../base'}]";
    let logbook = Logbook::new().env("KUBECONFIG", cluster.kubeconfig_of(User::Guest));
    for version in HelmVersion::BOTH {
        let helm = cluster.helm(version, &version.to_string());
        cluster
            .kubectl(format!("create role lister -n {version} --verb=list --resource=secrets"))
            .success();
        cluster
            .kubectl(format!("create rolebinding lister -n {version} --role=lister --user=guest"))
            .success();
        helm.run("install app chart -f prod.yaml");

        let chart = format!("wrapper-{version}");
        cluster.write(
            &format!("{chart}/Chart.yaml"),
            format!("{{apiVersion: v2, name: app, version: 2.0.0, {dependencies}}}"),
        );
        let printed =
            dry_run(&helm, &format!("upgrade app {chart} --dependency-update --reset-values"));
        assert!(printed.starts_with("Saving 1 charts"), "{printed}");
        assert_eq!(
            logbook.run_with_input("check -o json", printed).json()[0]["kind"],
            "values-lost"
        );
    }
}

#[test]
#[ignore = "needs tests/run"]
fn check_holds_an_install_against_the_history_that_was_kept() {
    let cluster = Cluster::empty().with_chart();
    let logbook = Logbook::on(&cluster);
    for version in HelmVersion::BOTH {
        let helm = cluster.helm(version, &version.to_string());
        helm.run("install app chart -f prod.yaml");
        helm.run("uninstall app --keep-history");
        check(&logbook, &helm, "upgrade --install app chart -f prod.yaml", "").exits(0);
        let findings =
            check(&logbook, &helm, "upgrade --install app chart", "-o json").exits(1).json();
        assert_eq!(findings[0]["cause"], "reinstall");
    }
}

#[test]
#[ignore = "needs tests/run"]
fn a_scan_knows_a_rollback_whose_wait_ran_out_for_a_rollback() {
    let cluster = Cluster::empty().with_chart();
    for version in HelmVersion::BOTH {
        let helm = cluster.helm(version, &version.to_string());
        helm.run("install app chart --set image.tag=1.3.0");
        helm.run("upgrade app chart -f prod.yaml");
        helm.try_run("rollback app 1 --wait --timeout 2s").exits(1);

        let logbook = Logbook::on(&cluster);
        logbook.run(format!("scan -n {version}")).exits(0);
        assert_eq!(
            column(&logbook.json("history app"), "is_rollback"),
            json!([false, false, true]),
            "{version}"
        );
    }
}
