//! Which clusters and namespaces an answer is about.

use serde_json::json;

use crate::support::{Logbook, Release, column, dump, get};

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

const QUESTIONS: [&str; 12] = [
    "recover-values app --reveal",
    "export-secret app --revision 1 --reveal",
    "values app --reveal",
    "history app",
    "diff app",
    "blame app",
    "drift app",
    "releases",
    "findings",
    "changes",
    "events",
    "query 'SELECT * FROM revision_values'",
];

#[test]
fn a_cluster_that_is_not_on_record_gets_no_answer_from_another() {
    let logbook = Logbook::new();
    scan(&logbook, "staging", "app");
    for question in QUESTIONS {
        for flag in ["--context prod", "--cluster prod"] {
            let refused = logbook.run(format!("{question} {flag}")).exits(2);
            let is_silent =
                ["", "*helm-logbook-recover-values-failed\n"].contains(&&*refused.stdout);
            assert!(is_silent && refused.stderr.contains("prod"), "{refused:?}");
        }
        logbook.run(format!("{question} --context staging")).success();
        logbook.run(format!("{question} --context laptop --cluster staging")).success();
    }
    let daemon = logbook.demo("");
    assert_eq!(get(&daemon.url("/api/v1/values?release=app&context=prod")).unwrap().status, 404);
}

#[test]
fn a_context_that_is_typed_wins_over_the_variable_for_the_cluster() {
    let logbook = Logbook::new().env("HELM_LOGBOOK_CLUSTER", "staging");
    scan(&logbook, "staging", "app");
    assert!(logbook.run("values app --context prod").error().contains("named prod"));
    let plugin = logbook.env("HELM_PLUGIN_NAME", "logbook").env("HELM_KUBECONTEXT", "prod");
    assert!(plugin.run("values app").error().contains("named prod"));
    let said = plugin.run("recover-values app --cluster staging").exits(0).stderr;
    assert!(said.contains("on staging"), "{said}");
}

#[test]
fn a_query_refuses_the_flags_that_would_seem_to_narrow_it() {
    let logbook = Logbook::new();
    scan(&logbook, "staging", "app");
    scan(&logbook, "prod", "app");
    let query = "query 'SELECT count(*) AS n FROM revisions'";
    assert!(logbook.run(format!("{query} -n shop")).error().contains("namespace = 'shop'"));
    assert!(logbook.run(format!("-n shop {query}")).error().contains("namespace = 'shop'"));
    assert!(logbook.run(format!("{query} --cluster prod")).error().contains("cluster = 'prod'"));

    let in_pod = logbook.env("HELM_LOGBOOK_CLUSTER", "prod").env("HELM_LOGBOOK_NAMESPACE", "a,b");
    assert_eq!(in_pod.json(query), json!([{"n": 4}]));
    let plugin =
        Logbook::new().env("HELM_LOGBOOK_DB", in_pod.db()).env("HELM_PLUGIN_NAME", "logbook");
    let plugin = plugin.env("HELM_NAMESPACE", "default");
    assert_eq!(plugin.json(query), json!([{"n": 4}]));
    let error = plugin.env("HELM_NAMESPACE", "shop").run(query).error();
    assert!(error.contains("namespace = 'shop'"), "{error}");
}

#[test]
fn the_namespace_that_helm_hands_on_unasked_narrows_no_list() {
    let plugin = Logbook::new().env("HELM_PLUGIN_NAME", "logbook").env("HELM_NAMESPACE", "home");
    let contexts = json!([{"name": "c", "context": {"cluster": "c", "namespace": "home"}}]);
    let kubeconfig = json!({"current-context": "c", "contexts": contexts});
    let kubeconfig = plugin.write("kubeconfig", kubeconfig.to_string());
    let plugin = plugin.env("KUBECONFIG", kubeconfig);

    let mut sound = Release::new("home", "app");
    sound.deploy(json!({}));
    let secrets = [sound.secrets(), Release::with_accident("shop", "app").secrets()].concat();
    plugin.run_with_input("scan --file -", dump(&secrets)).exits(1);
    assert_eq!(column(&plugin.json("findings"), "namespace"), json!(["shop"]));
    assert_eq!(column(&plugin.json("releases"), "namespace"), json!(["home", "shop"]));
    assert_eq!(column(&plugin.json("history app"), "revision"), json!([1]), "as Helm would");

    let named = plugin.env("HELM_NAMESPACE", "shop");
    assert_eq!(column(&named.json("releases"), "namespace"), json!(["shop"]));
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
