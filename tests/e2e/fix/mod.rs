//! `fix`, with real Helm, in the states that an incident leaves.

mod claims;
mod controllers;
mod keep_upgrade;
mod live_objects;
mod refusals;
mod rollbacks;

use serde_json::Value;

use crate::recovery::app::App;
use crate::support::{Outcome, rows};

const PROD: &str = "-f common.yaml -f prod.yaml";

/// What a values file can switch on in the chart `extras`.
const EXTRAS: &str = r#"
        {{- if .Values.debug }}
        - {name: debug, image: busybox}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: debug}}
        {{- end }}
{{- with .Values.claim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  annotations: {helm.sh/resource-policy: {{ .policy | quote }}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
{{- end }}"#;

impl App<'_> {
    fn with_extras(self) -> Self {
        self.cluster.copy_chart("extras", |text| text.replace("\n          # probes", EXTRAS));
        self
    }

    /// Runs `fix` in a shell that knows of no logbook, unless `flags` name one.
    #[track_caller]
    fn fix(&self, flags: &str) -> Outcome {
        self.paste(&format!("helm-logbook fix app -n {} {flags}", self.helm.namespace))
    }

    fn db(&self) -> String {
        format!("--db '{}'", self.logbook.db().display())
    }

    #[track_caller]
    fn kubectl(&self, command: &str) -> String {
        self.cluster.kubectl(format!("{command} -n {}", self.helm.namespace)).success()
    }

    fn get(&self, object: &str) -> Value {
        serde_json::from_str(&self.kubectl(&format!("get {object} -o json"))).unwrap()
    }

    /// Those of Helm's revisions after `revision`.
    fn descriptions_after(&self, revision: u64) -> Vec<String> {
        let history = self.helm.try_run("history app -o json").json();
        let later = rows(&history).iter().filter(|row| row["revision"].as_u64() > Some(revision));
        later.map(|row| row["description"].as_str().unwrap().to_owned()).collect()
    }
}

/// Checks that the output has each of `words`, wherever its lines are broken.
#[track_caller]
fn assert_says(outcome: &Outcome, words: &[&str]) {
    let all = format!("{} {}", outcome.stdout, outcome.stderr);
    let all = all.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.iter().all(|words| all.contains(words)), "not all of {words:?} in: {all}");
}
