//! One database that holds several clusters.

use serde_json::json;

use crate::support::{Logbook, Release, column, dump};

fn scan(logbook: &Logbook, cluster: &str, release: &str) {
    let secrets = Release::with_accident("shop", release).secrets();
    logbook.run_with_input(["scan", "--file", "-", "--cluster", cluster], dump(&secrets)).exits(1);
}

#[test]
fn the_fix_names_its_cluster_once_there_are_several() {
    let logbook = Logbook::new();
    let advice = || logbook.json("findings --cluster prod")[0]["advice"].clone();
    scan(&logbook, "prod", "app");
    assert_eq!(advice(), "helm rollback app 1 -n shop");
    scan(&logbook, "staging", "app");
    assert_eq!(advice(), "helm rollback app 1 -n shop --kube-context prod");
}

#[test]
fn a_context_of_another_name_stands_for_the_only_cluster_and_never_for_one_of_several() {
    let logbook = Logbook::new();
    scan(&logbook, "staging", "app");
    for command in ["recover-values app", "findings"] {
        let notes = logbook.run(format!("{command} --context laptop")).exits(0).stderr;
        assert!(notes.contains("named laptop: there is only staging"), "{notes}");
    }
    scan(&logbook, "prod", "other");
    assert!(
        logbook
            .run("recover-values app --context laptop")
            .error()
            .contains("but staging has app in shop")
    );
    logbook.run("recover-values app --context laptop --cluster staging").success();
}

#[test]
fn a_dump_of_secrets_that_are_on_record_under_another_name_is_refused_whole() {
    let secrets = |release: &str, cluster: &str| {
        let mut secrets = Release::with_accident("shop", release).secrets();
        for (number, secret) in secrets.iter_mut().enumerate() {
            secret["metadata"]["uid"] = format!("{cluster}-{release}-{number}").into();
        }
        secrets
    };
    let logbook = Logbook::new();
    logbook.scan_cluster("prod", &secrets("web", "prod"));

    let later = dump(&[secrets("api", "prod"), secrets("web", "prod")].concat());
    logbook.write("later.json", &later);
    for refused in [
        logbook.run("scan --file later.json --cluster production"),
        logbook.run_with_input("scan --file - --cluster production", &later),
    ] {
        let said = refused.error();
        assert!(said.contains("Go on with --cluster prod."), "{said}");
    }
    assert_eq!(column(&logbook.json("releases"), "cluster"), json!(["prod"]));

    logbook.run("scan --file later.json --cluster prod").exits(1);
    logbook.scan_cluster("staging", &secrets("web", "staging"));
    logbook.write("test.json", dump(&secrets("web", "test")));
    logbook.run("scan --file test.json --cluster test").exits(1);
    let clusters = column(&logbook.json("releases"), "cluster");
    assert_eq!(clusters, json!(["prod", "prod", "staging", "test"]));
}
