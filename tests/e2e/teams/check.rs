//! `check --server`.

use serde_json::json;

use super::{PASSWORD, with_password};
use crate::support::{Cluster, HelmVersion, Logbook, column, eventually_eq};

#[test]
#[ignore = "needs tests/run"]
fn a_pipeline_needs_neither_the_policy_nor_the_revisions_that_helm_has_pruned() {
    let cluster = Cluster::empty().with_chart();
    cluster.write("prod.yaml", with_password(PASSWORD).to_string());
    let [helm, foreign] = ["shop", "vault"].map(|name| cluster.helm(HelmVersion::V4, name));
    let pipeline = cluster.account("shop", "pipeline", &["get"]);
    let logbook = Logbook::on(&cluster);
    logbook.write("policy.yaml", "rules: [{pinned: [config.profile]}]");
    let daemon = logbook.serve("--auth kubernetes --config policy.yaml");
    let runner = pipeline.laptop(&daemon);
    let dry_run = |command: &str| helm.run(format!("{command} --dry-run=server -o json"));
    let check = |command: &str, flags: &str| {
        runner.run_with_input(format!("check -o json {flags}"), dry_run(command))
    };
    foreign.run("install app chart -f prod.yaml");

    check("install app chart -f prod.yaml", "").exits(0);
    helm.run("install app chart -f prod.yaml");
    eventually_eq(json!(["app"]), || column(&runner.json("releases"), "release"));
    check("upgrade app chart -f prod.yaml --set config.profile=test", "").exits(1);
    let typo = check("upgrade app chart -f prod.yaml --set replicaCont=3", "").exits(0).json();
    assert_eq!(column(&typo, "kind"), json!(["unread-key", "no-effect"]));
    let hotfix = "upgrade app chart --set image.tag=1.4.1 --history-max 1";
    let foreseen = check(hotfix, "").exits(1);
    assert!(foreseen.stdout.contains("database.password") && !foreseen.stdout.contains(PASSWORD));
    check(hotfix, "--intended").exits(0);

    let stale = dry_run(hotfix);
    for _ in 0..3 {
        helm.run(hotfix);
    }
    assert!(runner.run_with_input("check", stale).error().contains("run it again"));
    let unrepaired = check(hotfix, "--repairs").exits(1).stderr;
    assert!(unrepaired.contains("would not repair the loss of revision 2"), "{unrepaired}");
    check("upgrade app chart -f prod.yaml", "--repairs").exits(0);

    for command in ["upgrade app chart --reset-values", "install new chart"] {
        let dry_run = foreign.run(format!("{command} --dry-run=server -o json"));
        assert!(runner.run_with_input("check", dry_run).error().contains("may not get"));
    }
}

#[test]
#[ignore = "needs tests/run"]
fn a_change_of_only_a_masked_value_is_judged_or_else_named() {
    let cluster = Cluster::empty().with_chart();
    cluster.write("prod.yaml", with_password(PASSWORD).to_string());
    let helm = cluster.helm(HelmVersion::V4, "shop");
    helm.run("install app chart -f prod.yaml");
    let logbook = Logbook::on(&cluster);
    logbook.write("policy.yaml", "rules: [{pinned: [database.password]}]");
    let daemon = logbook.serve("--auth kubernetes --config policy.yaml");
    let check = |runner: &Logbook, flags: &str| {
        let upgrade = format!("upgrade app chart -f prod.yaml {flags} --dry-run=server -o json");
        runner.run_with_input("check", helm.run(upgrade))
    };
    let [deployer, reader] = ["deployer", "reader"].map(|it| cluster.account("shop", it, &["get"]));
    cluster.kubectl("create role secrets -n shop --verb list --resource secrets").success();
    cluster
        .kubectl("create rolebinding secrets -n shop --role secrets --serviceaccount shop:deployer")
        .success();
    let [deployer, reader] = [deployer, reader].map(|account| account.laptop(&daemon));

    let unchanged = check(&deployer, "").exits(0).stderr;
    assert!(unchanged.contains("and not page.") && !unchanged.contains("masked"), "{unchanged}");
    let another = "--set database.password=an0ther-h0rse";
    assert!(check(&deployer, another).exits(1).stdout.contains("pins database.password"));
    let unjudged = check(&reader, another).exits(0).stderr;
    assert!(unjudged.contains("1 masked value (database.password)"), "{unjudged}");
}
