//! The release `app` in a namespace of its own, with a logbook and with the shell of whoever is
//! paged for it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::charts::{Chart, cluster_with_charts};
use super::source::{LICENSE, PASSWORD, Source};
use crate::support::{Cluster, Helm, HelmVersion, Logbook, Outcome, Shell, rows};

pub const INSTALL: &str =
    "install app chart-1.0.0 -f common.yaml -f prod.yaml --set image.tag=1.4.0";
pub const HOTFIX: &str = "upgrade app chart-1.0.0 --set image.tag=1.4.1";

pub struct App<'a> {
    pub cluster: &'a Cluster,
    pub helm: Helm<'a>,
    pub logbook: Logbook,
    pub shell: Shell,
}

/// Runs `test` for each Helm, with the charts and the first commit's values files at hand.
pub fn with_each_helm(test: impl Fn(App)) {
    let cluster = cluster_with_charts();
    Source::first().check_out(&cluster);
    for version in HelmVersion::BOTH {
        println!("with {version}");
        test(App::new(&cluster, version, &version.to_string()));
    }
}

impl<'a> App<'a> {
    pub fn new(cluster: &'a Cluster, version: HelmVersion, namespace: &str) -> Self {
        let logbook = Logbook::on(cluster).env("HELM_LOGBOOK_NAMESPACE", namespace);
        Self {
            cluster,
            helm: cluster.helm(version, namespace),
            logbook,
            shell: Shell::new(cluster, version),
        }
    }

    /// Runs Helm, and gives the pages that are then open.
    #[track_caller]
    pub fn deploy(&self, command: &str) -> Vec<Value> {
        self.helm.run(command);
        self.pages()
    }

    /// Scans, and gives the open critical findings, the latest first.
    pub fn pages(&self) -> Vec<Value> {
        let mut pages = rows(&self.logbook.json("scan")).to_vec();
        pages.retain(|finding| finding["severity"] == "critical");
        pages.sort_by_key(|page| std::cmp::Reverse(page["revision"].as_u64()));
        pages
    }

    #[track_caller]
    pub fn assert_no_page(&self) {
        assert_eq!(json!(self.pages()), json!([]));
    }

    /// What the API server holds of the release's resources, by kind and name.
    pub fn live(&self) -> Value {
        let selection = "deployments,configmaps,secrets,pvc -l app.kubernetes.io/managed-by=Helm";
        let list = self
            .cluster
            .kubectl(format!("get {selection} -n {} -o json", self.helm.namespace))
            .json();
        let entry = |object: &Value| {
            let name = format!("{}/{}", text(&object["kind"]), text(&object["metadata"]["name"]));
            let mut content = object.get("spec").unwrap_or(&object["data"]).clone();
            // A claim that is made anew has none of the data.
            if object["kind"] == "PersistentVolumeClaim" {
                content["uid"] = object["metadata"]["uid"].clone();
            }
            (name, content)
        };
        assert!(!rows(&list["items"]).is_empty(), "the release has no resources");
        rows(&list["items"]).iter().map(entry).collect()
    }

    /// Sets `CHART`, which a command that upgrades asks its reader for.
    pub fn name_chart(&mut self, chart: Chart) {
        self.shell.export("CHART", self.cluster.path(&chart.to_string()));
    }

    /// Runs a line in the shell, which must neither show a secret nor leave one in a file.
    #[track_caller]
    pub fn paste(&self, line: &str) -> Outcome {
        let outcome = self.shell.run(line);
        let mut places = self.shell.files();
        places.push(("the terminal".into(), format!("{line}{}{}", outcome.stdout, outcome.stderr)));
        // The last is how each of Helm's records begins within a Secret.
        let secrets = [PASSWORD, LICENSE, "H4sIAAAAA"]
            .map(|text| [text.to_owned(), BASE64_STANDARD.encode(text)]);
        for (place, content) in places {
            let leak = secrets.iter().flatten().find(|secret| content.contains(*secret));
            assert_eq!(leak, None, "`{line}` put a secret in {}", place.display());
        }
        outcome
    }

    #[track_caller]
    pub fn follow(&self, finding: &Value) {
        self.paste(text(&finding["advice"])).success();
    }

    /// The comments in what `recover-values` prints.
    pub fn recovery_comments(&self) -> String {
        let output = self.logbook.run("recover-values app --reveal").success();
        output.lines().filter(|line| line.starts_with('#')).collect::<Vec<_>>().join("\n")
    }

    /// Pipes `recover-values` into an upgrade to `chart`.
    pub fn recover(&self, chart: Chart, flags: &str) -> Outcome {
        let (namespace, database) = (&self.helm.namespace, self.logbook.db());
        self.paste(&format!(
            "helm-logbook recover-values app -n {namespace} --db '{}' --reveal {flags} | \
             helm upgrade app '{}' -n {namespace} -f -",
            database.display(),
            self.cluster.path(&chart.to_string()).display(),
        ))
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a text: {value}"))
}

/// The first of a finding's steps that has all of `words`.
#[track_caller]
pub fn step<'a>(finding: &'a Value, words: &[&str]) -> &'a str {
    let mut steps = rows(&finding["steps"]).iter().map(text);
    let found = steps.find(|step| words.iter().all(|word| step.contains(word)));
    found.unwrap_or_else(|| panic!("no step has {words:?}: {:#}", finding["steps"]))
}
