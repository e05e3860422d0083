//! What differs between two revisions, of one release or of two.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::likeness::{Likeness, likeness};
use super::recover::Sight;
use super::values::tree_of;
use super::{
    Delta, Layer, Logbook, LogbookError, Question, Release, Result, Revision, RevisionRef, Selector,
};
use crate::audit::is_version_label;
use crate::review::Choices;
use crate::store::{Leaves, StoredRelease, StoredRevision, Which};
use crate::text::{count, enumerate};
use crate::values::{Change, Value};
use crate::words::words;

words! {
    #[derive(Default)]
    pub enum Compared {
        /// What was given to Helm.
        #[default]
        Supplied = "supplied",
        /// That, merged over the chart's defaults.
        Computed = "computed",
        /// The rendered resources and hooks. This needs the key.
        Manifest = "manifest",
    }
}

/// By default, the latest revision against its baseline.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Diff {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: String,
    #[schema(value_type = Option<String>)]
    pub from: Option<RevisionRef>,
    #[schema(value_type = Option<String>)]
    pub to: Option<RevisionRef>,
    #[serde(default)]
    pub layer: Compared,
    /// With any of these three, `from` is a revision of another release, by default its latest.
    pub from_release: Option<String>,
    pub from_namespace: Option<String>,
    pub from_cluster: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Comparison {
    pub release: Release,
    /// The release of `from`, if that is another.
    pub from_release: Option<Release>,
    /// `None` for an install, which is compared with nothing.
    pub from: Option<Revision>,
    pub to: Revision,
    pub differences: Vec<Delta>,
}

impl Comparison {
    /// Takes out the labels that any new chart changes in each of its resources, and gives a
    /// sentence in their place.
    pub fn fold_version_labels(&mut self) -> Option<String> {
        let is_bump = |delta: &mut Delta| {
            delta.resource.is_some()
                && delta.change == Change::Changed
                && is_version_label(&delta.path)
        };
        let bumps: Vec<_> = self.differences.extract_if(.., is_bump).collect();
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let step =
            |Delta { before, after, .. }: &Delta| format!("{} to {}", text(before), text(after));
        let steps: BTreeSet<_> = bumps.iter().map(step).collect();
        let resources: BTreeSet<_> = bumps.iter().map(|delta| &delta.resource).collect();
        let resources = count(resources.len(), "resource");
        (!bumps.is_empty())
            .then(|| format!("Version labels of {resources}: {}.", enumerate(steps, 6)))
    }
}

/// One of the two things that are compared.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub release: &'a StoredRelease,
    pub revision: &'a StoredRevision,
}

impl Question for Diff {
    type Answer = Comparison;

    async fn answer(&self, logbook: &Logbook) -> Result<Comparison> {
        self.compare(logbook, Sight::Masked).await
    }
}

impl Diff {
    pub(super) async fn compare(&self, logbook: &Logbook, sight: Sight) -> Result<Comparison> {
        let release = logbook.release(&self.selector, &self.release).await?;
        let to = logbook.revision(&release, self.to.as_ref()).await?;
        let from_release = self.other_release(logbook, &release).await?;
        let from = match (&from_release, &self.from) {
            (None, None) => baseline(logbook, &release, &to).await?,
            (other, from) => {
                Some(logbook.revision(other.as_ref().unwrap_or(&release), from.as_ref()).await?)
            }
        };

        let before = from
            .as_ref()
            .map(|revision| Side { release: from_release.as_ref().unwrap_or(&release), revision });
        let after = Side { release: &release, revision: &to };
        let differences = match self.layer {
            Compared::Supplied => {
                compare_values(logbook, before, after, Layer::Supplied, sight).await?
            }
            Compared::Computed => {
                compare_values(logbook, before, after, Layer::Computed, sight).await?
            }
            Compared::Manifest => logbook.compare_resources(before, after, sight).await?,
        };
        Ok(Comparison {
            release: release.into(),
            from_release: from_release.map(Into::into),
            from: from.map(Into::into),
            to: to.into(),
            differences,
        })
    }

    async fn other_release(
        &self,
        logbook: &Logbook,
        own: &StoredRelease,
    ) -> Result<Option<StoredRelease>> {
        if [&self.from_release, &self.from_namespace, &self.from_cluster]
            .iter()
            .all(|part| part.is_none())
        {
            return Ok(None);
        }
        let selector = Selector {
            cluster: Some(self.from_cluster.as_ref().unwrap_or(&own.cluster).clone()),
            context: None,
            namespace: Some(self.from_namespace.as_ref().unwrap_or(&own.namespace).clone()),
        };
        logbook
            .release(&selector, self.from_release.as_ref().unwrap_or(&own.release))
            .await
            .map(Some)
    }
}

async fn baseline(
    logbook: &Logbook,
    release: &StoredRelease,
    of: &StoredRevision,
) -> Result<Option<StoredRevision>> {
    match logbook.reader.revision(release, Which::BaselineOf(of)).await? {
        None if !of.has_known_past => Err(LogbookError::Invalid(format!(
            "no deployed revision of {release} before {} is on record: name two to compare",
            of.revision
        ))),
        baseline => Ok(baseline),
    }
}

async fn compare_values(
    logbook: &Logbook,
    from: Option<Side<'_>>,
    to: Side<'_>,
    layer: Layer,
    sight: Sight,
) -> Result<Vec<Delta>> {
    let mut before = match from {
        Some(from) => logbook.reader.leaves(from.release, from.revision).await?,
        None => Leaves::new(),
    };
    let mut after = logbook.reader.leaves(to.release, to.revision).await?;
    let mut share_a_key = None;
    if let Some(from) = from.filter(|from| !std::ptr::eq(from.release, to.release)) {
        let mut sides =
            [(to.release, to.revision, &mut after), (from.release, from.revision, &mut before)];
        let numbers = logbook.make_comparable(&mut sides, layer).await?;
        share_a_key = Some(numbers[0] == numbers[1]);
    }
    let [mut old, mut new] = [&before, &after].map(|leaves| tree_of(leaves.clone(), layer));
    if sight == Sight::Revealed {
        new = layer.of(logbook.record(to.revision).await?);
        if let Some(from) = from {
            old = layer.of(logbook.record(from.revision).await?);
        }
    }
    let mut deltas = Delta::between(&old, new);
    if layer == Layer::Computed {
        deltas.retain(Delta::has_substance);
        let mut choices = Choices::default();
        for (path, (_, leaf)) in before.iter().chain(&after) {
            choices.add(path, leaf);
        }
        for delta in &mut deltas {
            delta.source = Some(choices.source(&delta.path));
        }
    }
    if let Some(share_a_key) = share_a_key {
        for delta in &mut deltas {
            delta.is_uncertain =
                likeness(&delta.before, &delta.after, share_a_key) == Likeness::Unknown;
        }
    }
    Ok(deltas)
}
