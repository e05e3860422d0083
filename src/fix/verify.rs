//! Compares the live objects with the manifest.
//!
//! The API server fills in defaults and spells quantities its own way. So a difference counts only
//! if a dry run of putting it right would change the object.

use std::collections::HashSet;

use anyhow::Context;

use super::live::{HELM, ObjectRef, RequestError, is_terminating, managers};
use super::merge::{as_stored, fields_beside, merged, patch};
use super::workloads::why_stalled;
use super::{Comparison, Job};
use crate::recovery::terminating_claim;
use crate::release::Resource;
use crate::text::enumerate;
use crate::values::{Path, Value, edits_at};

/// A controller may write an object's status between our read and our patch.
const TRIES: usize = 5;

/// A live object, and what it lacks.
pub(super) struct Drift {
    pub live: Value,
    pub patch: Value,
    pub paths: Vec<Path>,
    /// Why the API server would not take `patch`.
    pub refusal: Option<RequestError>,
}

/// A live object that only an undone revision has.
pub(super) struct Leftover {
    pub place: ObjectRef,
    pub is_kept: bool,
    pub holds_data: bool,
    /// False if another release has taken it over.
    pub is_ours: bool,
}

impl Job<'_> {
    pub async fn verify(&self) -> anyhow::Result<Comparison> {
        let Comparison { mut differences, mut extras, mut lacks_claim } = Comparison::default();
        for resource in self.wanted.iter().chain(&self.hooks) {
            let drift = match self.live.locate(resource).await? {
                Some(place) => self.drift(resource, &place).await?,
                None => None,
            };
            let is_going = drift.as_ref().is_none_or(|drift| is_terminating(&drift.live));
            lacks_claim |= resource.kind == Resource::CLAIM && is_going;
            let Some(Drift { live, paths, .. }) = drift else {
                differences.push(format!("{resource} is missing."));
                continue;
            };
            if is_terminating(&live) {
                differences.push(match resource.kind == Resource::CLAIM {
                    true => terminating_claim(&resource.name),
                    false => {
                        format!("{resource} is being deleted. Run this again once it is gone.")
                    }
                });
            }
            if !paths.is_empty() {
                differences.push(format!("{resource} differs at {}.", enumerate(paths, 5)));
            }
            differences.extend(why_stalled(resource, &live));
            let by_hand = managers(&live).filter(|(name, _)| name.starts_with("kubectl"));
            let added: Vec<_> = by_hand
                .flat_map(|(_, it)| fields_beside(&it["fieldsV1"], &resource.body, &Path::root()))
                .filter(|path| !path.keys().any(|key| key == "metadata"))
                .collect();
            if !added.is_empty() {
                let added = enumerate(added, 5);
                extras
                    .push(format!("{resource} also has {added}, which was set by hand and stays."));
            }
        }
        for Leftover { place, is_kept, holds_data, is_ours } in self.leftovers().await? {
            match is_kept || holds_data {
                _ if !is_ours => {}
                true => extras.push(format!("{place} is from an undone revision, and is kept.")),
                false => differences.push(format!("{place} is left from an undone revision.")),
            }
        }
        Ok(Comparison { differences, extras, lacks_claim })
    }

    pub(super) async fn remove_leftovers(&self) -> anyhow::Result<()> {
        for resource in self.wanted.iter().chain(&self.hooks) {
            let Some(place) = self.live.locate(resource).await? else { continue };
            for tries_left in (0..TRIES).rev() {
                let drift = self.drift(resource, &place).await?;
                let Some(drift) = drift.filter(|drift| !drift.paths.is_empty()) else { break };
                let Err(error) = place.patch(HELM, &drift.patch).await else { break };
                if tries_left == 0 || !matches!(error.downcast_ref(), Some(RequestError::Conflict))
                {
                    return Err(error);
                }
            }
        }
        for Leftover { place, is_kept, holds_data, is_ours } in self.leftovers().await? {
            if is_ours && !is_kept && !holds_data {
                place.delete().await?;
            }
        }
        Ok(())
    }

    /// `None` if the object does not exist.
    pub(super) async fn drift(
        &self,
        resource: &Resource,
        place: &ObjectRef,
    ) -> anyhow::Result<Option<Drift>> {
        let namespace = |it: &Resource| it.namespace.clone().unwrap_or(self.helm.namespace.clone());
        let undone = self.undone.iter().chain(&self.undone_hooks).filter(|it| {
            (&it.kind, &it.name) == (&resource.kind, &resource.name)
                && namespace(it) == namespace(resource)
        });
        let undone: Vec<_> = undone.map(as_stored).collect();
        let undone: Vec<_> = undone.iter().collect();
        for _ in 0..TRIES {
            let Some(live) = place.get().await? else { return Ok(None) };
            let mut right = merged(&live, &as_stored(resource), &undone);
            if right["spec"]["replicas"] != live["spec"]["replicas"]
                && self.is_autoscaled(resource, place).await?
            {
                right["spec"]["replicas"] = live["spec"]["replicas"].clone();
            }
            let mut patch = patch(&live, &right);
            if right == live {
                return Ok(Some(Drift { live, patch, paths: Vec::new(), refusal: None }));
            }
            patch["metadata"]["resourceVersion"] = live["metadata"]["resourceVersion"].clone();
            let (right, refusal) = match place.try_patch(&patch).await {
                Ok(stored) => (stored, None),
                Err(RequestError::Conflict) => continue,
                Err(refusal) => (right, Some(refusal)),
            };
            let edits = edits_at(&Path::root(), &content(&live), &content(&right));
            let paths = edits.into_iter().map(|edit| edit.path).collect();
            return Ok(Some(Drift { live, patch, paths, refusal }));
        }
        Err(RequestError::Conflict).with_context(|| format!("cannot compare {place}"))
    }

    pub(super) async fn leftovers(&self) -> anyhow::Result<Vec<Leftover>> {
        let mut wanted = Vec::new();
        for resource in &self.wanted {
            wanted.extend(self.live.locate(resource).await?);
        }
        let (mut leftovers, mut seen) = (Vec::<Leftover>::new(), HashSet::new());
        for resource in self.undone.iter().filter(|resource| seen.insert(resource.identity())) {
            let Some(place) = self.live.locate(resource).await? else { continue };
            let mut known = wanted.iter().chain(leftovers.iter().map(|it| &it.place));
            if known.any(|other| other.is(&place)) {
                continue;
            }
            let Some(live) = place.get().await? else { continue };
            let annotations = &live["metadata"]["annotations"];
            let is_ours = annotations["meta.helm.sh/release-name"] == *self.helm.release
                && annotations["meta.helm.sh/release-namespace"] == *self.helm.namespace;
            if !is_terminating(&live) {
                let is_kept = annotations[Resource::POLICY] == "keep";
                let holds_data = resource.holds_data();
                leftovers.push(Leftover { place, is_kept, holds_data, is_ours });
            }
        }
        Ok(leftovers)
    }
}

/// Without what the API server changes on any write.
fn content(object: &Value) -> Value {
    let mut object = object.clone();
    for field in ["managedFields", "resourceVersion", "generation"] {
        object["metadata"][field] = Value::Null;
    }
    object
}
