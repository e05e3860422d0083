//! Releases that real OpenTofu writes, with the real terraform-provider-helm.

use std::path::Path;

use serde_json::{Value, json};

use crate::recovery::app::{App, HOTFIX, step, text};
use crate::recovery::charts::{Chart, cluster_with_charts};
use crate::recovery::source::{LICENSE, PASSWORD, Source};
use crate::support::{Cluster, HelmVersion, program, rows, run};

fn initialised(cluster: &Cluster) -> App<'_> {
    let app = App::new(cluster, HelmVersion::V4, "shop");
    // The provider's folder is named for Terraform's registry, and OpenTofu assumes its own.
    let provider = json!({"helm": {"source": "registry.terraform.io/hashicorp/helm"}});
    cluster
        .write("init.tf.json", json!({"terraform": {"required_providers": provider}}).to_string());
    let mirror = Path::new(program("tofu").get_program()).with_file_name("../plugins");
    tofu(cluster, &["init", &format!("-plugin-dir={}", mirror.display())]);
    app
}

#[track_caller]
fn tofu(cluster: &Cluster, args: &[&str]) {
    let mut command = program("tofu");
    command.args(args).arg("-no-color").current_dir(cluster.path("")).env_clear();
    run(command.env("HOME", cluster.path("")).env("KUBE_CONFIG_PATH", cluster.kubeconfig()))
        .success();
}

/// Applies a `helm_release`, and gives the pages that are then open.
#[track_caller]
fn apply(app: &App, release: &Value) -> Vec<Value> {
    let configuration = json!({"resource": {"helm_release": {"app": release}}});
    app.cluster.write("main.tf.json", configuration.to_string());
    tofu(app.cluster, &["apply", "-auto-approve", "-input=false"]);
    app.pages()
}

/// The credentials are given only with `set_sensitive`.
fn release(source: &Source) -> Value {
    let mut production = source.production.clone();
    production.as_object_mut().unwrap().retain(|key, _| key != "database" && key != "license");
    json!({
        "name": "app",
        "namespace": "shop",
        "chart": format!("./{}", source.chart),
        "wait": false,
        "values": [source.common.to_string(), production.to_string()],
        "set": [{"name": "image.tag", "value": source.tag}],
        "set_sensitive": [
            {"name": "database.password", "value": PASSWORD},
            {"name": "license", "value": LICENSE},
        ],
    })
}

/// The provider takes none of Helm's flags.
#[track_caller]
fn assert_names_no_flag(texts: [&Value; 2]) {
    for said in texts {
        assert!(!said.is_null() && !said.to_string().contains("--"), "{said}");
    }
}

#[test]
#[ignore = "needs tests/run"]
fn an_accident_pages_and_its_advice_repairs_it_while_an_edit_does_not_page() {
    let cluster = cluster_with_charts();
    let (app, mut source) = (initialised(&cluster), Source::first());
    apply(&app, &release(&source));

    source.tag = "1.4.1".into();
    source.production["replicaCount"] = 8.into();
    source.production["config"].as_object_mut().unwrap().remove("gatewayTimeout");
    assert_eq!(json!(apply(&app, &release(&source))), json!([]));
    let sound = app.live();
    assert_eq!(sound["Deployment/app"]["replicas"], 8);

    let mut accident = release(&source);
    (accident["values"], accident["set_sensitive"]) = (json!([]), json!([]));
    let page = &apply(&app, &accident)[0];
    assert_eq!([&page["revision"], &page["target"]], [3, 2]);
    assert_eq!(page["controller"]["kind"], "terraform");
    step(page, &["terraform apply", "helm_release"]);
    assert_names_no_flag([&page["reasons"][0], &page["steps"]]);

    for (question, path) in [
        ("findings -o json", "database.password"),
        ("values app --revision 2", "license"),
        ("diff app 2 3", "license"),
        ("diff app 2 3 --manifest", "LICENSE"),
    ] {
        // `paste` fails if a credential shows.
        let database = app.logbook.db();
        let shown = app.paste(&format!("helm-logbook {question} --db '{}'", database.display()));
        assert!(shown.stdout.contains(path), "{shown:?}");
    }
    let stored = String::from_utf8_lossy(&app.logbook.stored_bytes()).into_owned();
    assert!(!stored.contains(PASSWORD) && !stored.contains(LICENSE));

    app.follow(page);
    assert_eq!(app.live(), sound);
    app.assert_no_page();
    assert_eq!(json!(apply(&app, &release(&source))), json!([]));
    assert_eq!(app.live(), sound);

    app.helm.run("upgrade app chart-1.0.0 --reset-then-reuse-values --set replicaCount=9");
    let by_hand = &app.deploy(HOTFIX)[0];
    assert_eq!(by_hand["controller"], Value::Null);
    step(by_hand, &["(terraform) wrote revision 5", "helm_release"]);
}

#[test]
#[ignore = "needs tests/run"]
fn stale_defaults_are_mended_with_a_setting_that_the_provider_has() {
    let cluster = cluster_with_charts();
    let app = initialised(&cluster);
    let stale = || app.logbook.json("findings --kind stale-defaults");
    apply(&app, &release(&Source::first()));

    let mut upgrade = release(&Source { chart: Chart::Minor, ..Source::first() });
    upgrade["reuse_values"] = true.into();
    apply(&app, &upgrade);
    let finding = &stale()[0];
    assert!(text(&finding["advice"]).contains("turn off `reuse_values`"), "{finding}");
    assert_names_no_flag([&finding["reasons"][0], &finding["advice"]]);

    upgrade["reuse_values"] = false.into();
    assert_eq!(json!(apply(&app, &upgrade)), json!([]));
    assert!(rows(&stale()).is_empty());
    let container = &app.live()["Deployment/app"]["template"]["spec"]["containers"][0];
    assert_eq!(container["readinessProbe"]["httpGet"]["path"], "/ready");
}
