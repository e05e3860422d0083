//! One database that holds several clusters.

use crate::support::{Logbook, Release, dump};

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
