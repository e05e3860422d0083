//! Carries out a plan on the user's machine, with their own Helm and credentials.
//!
//! [`Job::plan`] changes nothing, and returns the [`Step`]s or the obstacles. [`Job::run`] takes a
//! step, and [`Job::verify`] compares the live objects with the manifest.

mod helm;
mod live;
mod merge;
mod plan;
mod verify;
mod workloads;

use anyhow::Context;
use serde_json::json;

pub use self::helm::{Helm, Upgrade};
use self::live::{HELM, Live, ObjectRef};
use crate::cluster::Cluster;
use crate::release::{Record, Resource};
use crate::values::Value;

/// One release, and what it is to become.
pub struct Job<'a> {
    live: Live,
    helm: &'a Helm,
    /// What is to be live in the end.
    wanted: Vec<Resource>,
    /// The resources that hooks leave behind, where an undone revision wrote other ones.
    hooks: Vec<Resource>,
    /// What the revisions that are undone may have left in the cluster, the latest first.
    undone: Vec<Resource>,
    undone_hooks: Vec<Resource>,
    /// The manifest of Helm's latest record, from which a rollback starts.
    latest: Vec<Resource>,
}

/// What Helm is to do.
pub enum HelmAction {
    /// `pruned` is the revision's Secret or ConfigMap, if Helm no longer has it.
    Rollback {
        revision: u32,
        pruned: Option<Value>,
    },
    Upgrade(Upgrade),
}

pub struct Step {
    pub description: String,
    pub action: Action,
}

pub enum Action {
    /// Keeps the volume of a terminating claim from being deleted with it. That harms nothing, and
    /// must not wait for the other steps.
    RetainVolume(ObjectRef),
    /// Frees a retained volume for the next claim of the same name.
    ReserveVolume(ObjectRef),
    Suspend {
        object: ObjectRef,
        manager: &'static str,
        patch: Value,
    },
    Deploy(HelmAction, &'static [&'static str]),
    /// Helm removes only what its latest record has, and under server-side apply only what it owns.
    RemoveLeftovers,
}

/// The steps of a fix, and what the user must know before them.
#[derive(Default)]
pub struct FixPlan {
    pub steps: Vec<Step>,
    /// Each is a reason to change nothing.
    pub obstacles: Vec<String>,
    pub warnings: Vec<String>,
    /// What is left to do once the objects are right.
    pub afterwards: Vec<String>,
    /// What no step brings back.
    pub lost: Vec<String>,
}

/// How the live objects compare with the manifest.
#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<String>,
    /// Extra objects and fields, which are left alone.
    pub extras: Vec<String>,
    /// Whether a claim is terminating or missing, so that its volume may need saving.
    pub lacks_claim: bool,
}

impl<'a> Job<'a> {
    pub fn new(
        cluster: &Cluster,
        helm: &'a Helm,
        wanted: &Record,
        undone: &[&Record],
        latest: &Record,
    ) -> Self {
        let overwritten: Vec<_> = undone.iter().flat_map(|it| it.lasting_hooks()).collect();
        let mut hooks = wanted.lasting_hooks();
        hooks.retain(|hook| {
            overwritten.iter().any(|it| it.identity() == hook.identity() && it.body != hook.body)
        });
        let undone = undone.iter().rev();
        Self {
            hooks,
            live: Live::new(cluster.client(), &helm.namespace),
            helm,
            wanted: wanted.manifest.resources(),
            undone: undone.flat_map(|it| it.manifest.resources_unlike(&wanted.manifest)).collect(),
            undone_hooks: overwritten,
            latest: latest.manifest.resources(),
        }
    }

    /// A chart may render something else each time, so an upgrade's own record replaces its dry run.
    pub fn expect(&mut self, record: &Record) {
        self.wanted = record.manifest.resources();
        // An upgrade runs its hooks.
        self.hooks.clear();
    }

    pub async fn run(&self, step: &Step) -> anyhow::Result<()> {
        match &step.action {
            Action::RetainVolume(volume) => volume.patch(HELM, &retention()).await,
            Action::ReserveVolume(volume) => {
                let claim = json!({"uid": null, "resourceVersion": null});
                volume.patch(HELM, &json!({"spec": {"claimRef": claim}})).await
            }
            Action::Suspend { object, manager, patch } => object.patch(manager, patch).await,
            Action::Deploy(HelmAction::Upgrade(upgrade), flags) => {
                self.helm.upgrade(upgrade, flags).map(drop)
            }
            Action::Deploy(HelmAction::Rollback { revision, pruned }, flags) => {
                if let Some(object) = pruned {
                    let kind = object["kind"].as_str().unwrap_or_default();
                    let created = self.live.core(kind, "").await?.create(object).await;
                    created.context("cannot give the revision back")?;
                }
                self.roll_back(*revision, flags).await
            }
            Action::RemoveLeftovers => self.remove_leftovers().await,
        }
    }

    /// Helm 3 refuses a resource that exists and is not in its latest record. The record of that
    /// failed try has it, so the next try gets through. A patch is also invalid where it meets a
    /// leftover that excludes it, as a variable's `value` excludes `valueFrom`.
    async fn roll_back(&self, revision: u32, flags: &[&str]) -> anyhow::Result<()> {
        let Err(error) = self.helm.roll_back(revision, flags) else { return Ok(()) };
        let message = error.to_string();
        if !["with the name", "is invalid"].iter().any(|cause| message.contains(cause)) {
            return Err(error);
        }
        self.remove_leftovers().await.with_context(|| message)?;
        self.helm.roll_back(revision, flags)
    }
}

/// The patch that has a volume outlive its claim.
fn retention() -> Value {
    json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}})
}
