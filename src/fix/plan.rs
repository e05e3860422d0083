//! Plans the steps of a fix from the live objects and the user's permissions.

use serde_json::json;

use super::live::{ObjectRef, RequestError, is_terminating, managers};
use super::verify::{Drift, Leftover};
use super::{Action, FixPlan, HelmAction, Job, Step, Upgrade, retention};
use crate::recovery::{Switch, terminating_claim};
use crate::release::Resource;
use crate::text::enumerate;
use crate::values::Value;

const VOLUME: &str = "PersistentVolume";

impl FixPlan {
    fn add(&mut self, description: String, action: Action) {
        self.steps.push(Step { description, action });
    }

    fn reserve(&mut self, volume: ObjectRef, claim: &str) {
        let description =
            format!("Reserve {volume}, which has the data, for the new claim {claim}.");
        self.add(description, Action::ReserveVolume(volume));
    }
}

impl Job<'_> {
    /// `switch` suspends the release's controller. `is_server_side` is how Helm applied its latest
    /// revision.
    pub async fn plan(
        &self,
        action: HelmAction,
        switch: Option<&Switch>,
        is_server_side: bool,
    ) -> anyhow::Result<FixPlan> {
        let mut plan = FixPlan::default();
        let (mut adopted, mut has_other_applier) = (Vec::new(), false);
        let mut drifts = Vec::new();
        for resource in &self.wanted {
            let Some(drift) = self.plan_resource(resource, &mut plan).await? else { continue };
            plan.warnings.extend(self.scale_down(resource, &drift.live));
            has_other_applier |= managers(&drift.live).any(|(name, entry)| {
                entry["operation"] == "Apply" && !name.eq_ignore_ascii_case("helm")
            });
            if !self.latest.iter().any(|it| it.identity() == resource.identity()) {
                adopted.push(resource.to_string());
            }
            drifts.push((resource, drift));
        }
        for hook in &self.hooks {
            drifts.extend(self.plan_resource(hook, &mut plan).await?.map(|drift| (hook, drift)));
        }
        // A restart would release a terminating claim, and its volume could be deleted.
        if !drifts.iter().any(|(_, drift)| is_terminating(&drift.live)) {
            plan.afterwards = self.restarts(&drifts);
        }
        for Leftover { place, is_kept, holds_data, is_ours } in self.leftovers().await? {
            let is_in_latest = self.latest.iter().any(|it| it.to_string() == place.to_string());
            if is_kept || ((holds_data || !is_ours) && !is_in_latest) {
                continue;
            }
            self.require("delete", &place, &mut plan).await?;
            if holds_data || !is_ours {
                let harm =
                    if is_ours { " and its data" } else { ", which is no longer this release's" };
                plan.obstacles.push(format!(
                    "Helm would delete {place}{harm}. To keep it, annotate it with {}=keep. \
                     Otherwise delete it yourself.",
                    Resource::POLICY
                ));
            }
        }
        let records = self.live.core(self.helm.driver.kind(), "").await?;
        for verb in ["create", "update"] {
            if !self.live.may(verb, &records).await? {
                plan.obstacles.push(format!("You may not {verb} {records}, as Helm must."));
            }
        }
        if let Some(switch) = switch {
            self.plan_suspension(switch, &mut plan).await?;
        }

        // Forcing takes a field from whoever changed it, but leaves what another applier added.
        let flags: &[&str] = match is_server_side && !has_other_applier {
            _ if !self.helm.knows_server_side => &[],
            true => &["--server-side=true", "--force-conflicts"],
            false => &["--server-side=false"],
        };
        let mut description = match &action {
            HelmAction::Rollback { revision, pruned: None } => {
                format!("Roll back to revision {revision}")
            }
            HelmAction::Rollback { revision, .. } => {
                format!("Give Helm back the pruned revision {revision}, and roll back")
            }
            HelmAction::Upgrade(Upgrade { chart, version, .. }) => {
                format!("Upgrade to {chart} {version} and the recovered values")
            }
        };
        if self.helm.knows_server_side {
            description += &format!(", with {}", flags.join(" "));
        } else if !adopted.is_empty() && matches!(action, HelmAction::Rollback { .. }) {
            description +=
                &format!(". Helm may need two tries to take back {}", enumerate(adopted, 5));
        }
        plan.add(description + ".", Action::Deploy(action, flags));
        let cleaning = "Remove whatever Helm leaves behind of the revisions that are undone.";
        plan.add(cleaning.into(), Action::RemoveLeftovers);
        Ok(plan)
    }

    /// `None` if there is no live object.
    async fn plan_resource(
        &self,
        resource: &Resource,
        plan: &mut FixPlan,
    ) -> anyhow::Result<Option<Drift>> {
        let Some(place) = self.live.locate(resource).await? else {
            let version = resource.body["apiVersion"].as_str().unwrap_or_default();
            let obstacle = format!("The cluster no longer serves {version}, as {resource} needs.");
            plan.obstacles.push(obstacle);
            return Ok(None);
        };
        let Some(drift) = self.drift(resource, &place).await? else {
            self.require("create", &place, plan).await?;
            if resource.kind == Resource::CLAIM {
                self.plan_volume(&place, plan).await?;
            }
            return Ok(None);
        };
        // Other errors may be specific to our trial patch, and need not stop Helm.
        if let Some(why @ (RequestError::Forbidden(_) | RequestError::Immutable(_))) =
            &drift.refusal
        {
            let way_out = match why {
                RequestError::Immutable(_) if resource.holds_data() => {
                    " Do not delete it: add --keep-upgrade, which can leave it as it is."
                }
                RequestError::Immutable(_) if resource.kind == "StatefulSet" => {
                    " Delete it first with `--cascade=orphan`, which keeps its pods and claims."
                }
                RequestError::Immutable(_) => " Delete it first.",
                _ => "",
            };
            plan.obstacles.push(format!("{place} cannot be put back: {why}.{way_out}"));
        }
        if resource.kind == Resource::CLAIM && is_terminating(&drift.live) {
            plan.warnings.push(terminating_claim(&resource.name));
            self.retain_volume(&drift.live, &place, plan).await?;
        }
        Ok(Some(drift))
    }

    /// A deployment may replace the pod that holds the claim, so the volume must be safe first.
    async fn retain_volume(
        &self,
        claim: &Value,
        place: &ObjectRef,
        plan: &mut FixPlan,
    ) -> anyhow::Result<()> {
        let Some(name) = claim["spec"]["volumeName"].as_str() else { return Ok(()) };
        let volume = self.live.core(VOLUME, name).await?;
        let live = volume.get().await.unwrap_or_default().unwrap_or_default();
        let is_retained = live["spec"]["persistentVolumeReclaimPolicy"] == "Retain";
        if !self.live.may("patch", &volume).await? {
            plan.obstacles.extend((!is_retained).then(|| {
                format!(
                    "You may not save {volume}. Have an administrator run this, or `kubectl patch \
                     pv {name} -p '{}'`.",
                    retention()
                )
            }));
            return Ok(());
        }
        if !is_retained {
            let description =
                format!("Set {volume} to Retain, so that it outlives the claim {}.", place.name);
            plan.add(description, Action::RetainVolume(volume.clone()));
        }
        // Otherwise whoever creates the claim again would get a new, empty volume.
        if !live["spec"]["claimRef"]["uid"].is_null() {
            plan.reserve(volume, &place.name);
        }
        Ok(())
    }

    /// Looks for the retained volume of a claim that is gone.
    async fn plan_volume(&self, claim: &ObjectRef, plan: &mut FixPlan) -> anyhow::Result<()> {
        let Ok(volumes) = self.live.core(VOLUME, "").await?.list().await else {
            plan.lost.push(format!(
                "{claim} is gone, and the new claim is empty. You may not list PersistentVolumes: \
                 ask an administrator whether its volume was retained."
            ));
            return Ok(());
        };
        let former = volumes.iter().filter(|volume| {
            let reference = &volume["spec"]["claimRef"];
            reference["name"] == *claim.name
                && reference["namespace"] == json!(claim.namespace)
                && volume["spec"]["persistentVolumeReclaimPolicy"] == "Retain"
                && !is_terminating(volume)
        });
        match former.max_by_key(|volume| volume["metadata"]["creationTimestamp"].as_str()) {
            None => plan.lost.push(format!(
                "{claim} is gone with its volume, and the new claim is empty. Restore its data \
                 from a backup."
            )),
            Some(live) if live["spec"]["claimRef"]["uid"].is_null() => {}
            Some(live) => {
                let name = live["metadata"]["name"].as_str().unwrap_or_default();
                let volume = self.live.core(VOLUME, name).await?;
                self.require("patch", &volume, plan).await?;
                plan.reserve(volume, &claim.name);
            }
        }
        Ok(())
    }

    async fn plan_suspension(&self, switch: &Switch, plan: &mut FixPlan) -> anyhow::Result<()> {
        let Switch { group, kind, namespace, name, manager, .. } = switch;
        let object = match self.live.locate_in(group, kind, Some(namespace), name).await? {
            Some(object) if object.get().await?.is_some() => object,
            _ => {
                plan.warnings.push(format!(
                    "This cluster has no {kind} {name} in {namespace}. If it is elsewhere, suspend \
                     it there, or it will undo this."
                ));
                return Ok(());
            }
        };
        self.require("patch", &object, plan).await?;
        let patch = switch.suspend.clone();
        plan.add(format!("Suspend {object}."), Action::Suspend { object, manager, patch });
        Ok(())
    }

    async fn require(
        &self,
        verb: &str,
        object: &ObjectRef,
        plan: &mut FixPlan,
    ) -> anyhow::Result<()> {
        if !self.live.may(verb, object).await? {
            plan.obstacles.push(format!("You may not {verb} {object}."));
        }
        Ok(())
    }
}
