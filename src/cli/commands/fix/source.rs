//! Where `fix` gets the findings from, and what Helm no longer has.

use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use k8s_openapi::api::apps::v1;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::cli::Options;
use crate::cluster::{Access, Cluster};
use crate::logbook::{
    Acknowledge, ExportSecret, Finding, Findings, History, Logbook, RecoverValues, RevealRecovery,
    Revision, RevisionRef, Selector, Undo, Unjudged,
};
use crate::recovery::Deployment;
use crate::store::Location;
use crate::values::{Tree, Value};
use crate::web::Endpoint;

/// The namespace and the name that the chart's instructions install it under.
const USUAL_NAME: &str = "helm-logbook";

/// One release in one logbook.
pub struct Source<'a> {
    backend: Backend<'a>,
    selector: Selector,
    release: &'a str,
}

enum Backend<'a> {
    /// A database or a daemon, as for any other command.
    Options(&'a Options),
    Pod(Deployment, &'a Access),
    /// A logbook of only what Helm has now. Dropping it deletes its folder.
    Temporary {
        logbook: Logbook,
        _folder: TempDir,
    },
}

impl<'a> Source<'a> {
    /// The logbook that the options name, or else the one that the chart has put into `cluster`.
    pub async fn find(
        options: &'a Options,
        (access, cluster): (&'a Access, &Cluster),
        namespace: &str,
        release: &'a str,
    ) -> anyhow::Result<Option<Self>> {
        let selector = Selector { namespace: Some(namespace.into()), ..options.selector()? };
        let backend = match &options.runs_in {
            Some(pod) if options.is_flag("runs_in") => Backend::Pod(pod.clone(), access),
            _ if options.has_logbook() => Backend::Options(options),
            Some(pod) => Backend::Pod(pod.clone(), access),
            None => {
                let api = kube::Api::<v1::Deployment>::namespaced(cluster.client(), USUAL_NAME);
                if api.get_metadata(USUAL_NAME).await.is_err() {
                    return Ok(None);
                }
                let pod = Deployment { namespace: USUAL_NAME.into(), name: USUAL_NAME.into() };
                Backend::Pod(pod, access)
            }
        };
        Ok(Some(Self { backend, selector, release }))
    }

    /// Judges what Helm has. The records are sealed with a key that only this process holds.
    pub async fn temporary(
        options: &Options,
        cluster: &Cluster,
        namespace: &str,
        release: &'a str,
    ) -> anyhow::Result<Self> {
        let folder = TempDir::with_prefix("helm-logbook-")?;
        let location = Location::new(folder.path().join("logbook.db"), None);
        let key_file = location.key.clone();
        let recorder = options.recorder(location).await?;
        std::fs::remove_file(key_file)?;
        recorder.scan(std::slice::from_ref(cluster), &[namespace.into()]).await?;
        let writer = recorder.writer();
        let logbook = Logbook::new(writer.store().clone().holding(writer.key().clone()));
        let selector = Selector { namespace: Some(namespace.into()), ..Selector::default() };
        Ok(Self { backend: Backend::Temporary { logbook, _folder: folder }, selector, release })
    }

    pub async fn history(&self) -> anyhow::Result<Vec<Revision>> {
        let question = History { selector: self.selector.clone(), release: self.release.into() };
        self.ask(&question, &["history"], |answer| answer).await
    }

    /// The release's findings in any state. It is an error if the release is not judged.
    pub async fn findings(&self) -> anyhow::Result<Vec<Finding>> {
        let (selector, release) = (self.selector.clone(), Some(self.release.to_owned()));
        // In a pod, `findings` makes this check itself.
        if !matches!(self.backend, Backend::Pod(..)) {
            let question = Unjudged { selector: selector.clone(), release: release.clone() };
            if let Some(unjudged) = self.ask(&question, &[], |answer| answer).await?.first() {
                anyhow::bail!("{unjudged}");
            }
        }
        let question = Findings { selector, release, ..Findings::default() };
        self.ask(&question, &["findings", "--state=all"], |answer| answer).await
    }

    /// Tells a temporary logbook that a loss was meant.
    pub async fn accept(&self, finding: &Finding) -> anyhow::Result<()> {
        let reason = Some("it lies before the target".into());
        let question = Acknowledge { id: finding.id.clone(), reason, lasts: None };
        self.ask(&question, &[], drop).await
    }

    /// The Secret or ConfigMap of a revision.
    pub async fn export(&self, revision: &RevisionRef) -> anyhow::Result<Value> {
        let (selector, release) = (self.selector.clone(), self.release.into());
        let question = ExportSecret { selector, release, revision: revision.clone() };
        let command = ["export-secret", "--reveal", &format!("--revision={revision}")];
        self.ask(&question, &command, |export| export.object).await
    }

    pub async fn recovered_values(&self, finding: Option<&str>) -> anyhow::Result<Tree> {
        let recover = RecoverValues {
            selector: self.selector.clone(),
            release: self.release.into(),
            finding: finding.map(Into::into),
            undo: Undo::All,
        };
        let named = finding.map(|id| format!("--finding={id}"));
        let command = ["recover-values", "--reveal"].into_iter().chain(named.as_deref());
        let command: Vec<_> = command.collect();
        self.ask(&RevealRecovery { recover }, &command, |recovery| recovery.values).await
    }

    /// Asks `question`, and returns `part` of the answer. In a pod it runs `command` instead, which
    /// prints that part.
    async fn ask<Q: Endpoint, T: DeserializeOwned>(
        &self,
        question: &Q,
        command: &[&str],
        part: fn(Q::Answer) -> T,
    ) -> anyhow::Result<T> {
        match &self.backend {
            Backend::Options(options) => options.ask(question).await.map(part),
            Backend::Temporary { logbook, .. } => Ok(part(logbook.ask(question).await?)),
            // A daemon that watches several clusters may run in the current context's.
            Backend::Pod(pod, access) => self.exec(pod, access, command).or_else(|error| {
                let current = Access { context: None, ..Access::clone(access) };
                let elsewhere = access.context.as_ref().map(|_| self.exec(pod, &current, command));
                elsewhere.and_then(Result::ok).ok_or(error)
            }),
        }
    }

    fn exec<T: DeserializeOwned>(
        &self,
        Deployment { namespace, name }: &Deployment,
        access: &Access,
        command: &[&str],
    ) -> anyhow::Result<T> {
        let mut kubectl = Command::new("kubectl");
        kubectl.args(["exec", "-n", namespace, &format!("deploy/{name}")]);
        // It would wait a minute for a pod that may never come.
        kubectl.arg("--pod-running-timeout=5s");
        kubectl.args(access.context.iter().map(|context| format!("--context={context}")));
        if let Some(kubeconfig) = &access.kubeconfig {
            kubectl.arg("--kubeconfig").arg(kubeconfig);
        }
        kubectl.args(["--", "helm-logbook"]).args(command).arg("--output=json");
        kubectl.args(self.selector.namespace.iter().map(|it| format!("--namespace={it}")));
        kubectl.args(self.selector.cluster.iter().map(|it| format!("--cluster={it}")));
        kubectl.args(["--", self.release]).stdin(Stdio::null());
        let output = kubectl.output().context("cannot run `kubectl`")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "deploy/{name} in {namespace}: {}", complaint.trim());
        // The parser's message may quote a value.
        let answer = serde_json::from_slice(&output.stdout).ok();
        answer.with_context(|| format!("deploy/{name} in {namespace} is of another version"))
    }
}
