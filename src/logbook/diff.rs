//! What differs between two revisions, of one release or of two.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::likeness::{Likeness, likeness};
use super::paging::short_listing;
use super::values::tree_of;
use super::{
    Delta, Layer, Logbook, LogbookError, Masking, Question, Release, Result, Revision, RevisionRef,
    Selector,
};
use crate::audit::is_version_label;
use crate::review::Choices;
use crate::store::{Leaves, Which};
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
#[derive(Default, Serialize, Deserialize, ToSchema, clap::Args)]
pub struct Diff {
    #[serde(flatten)]
    #[arg(skip)]
    pub selector: Selector,
    /// The release; it needs a namespace only if several have one of that name
    pub release: String,
    /// A revision's number, or its id from `history` [default: the one that ran before TO, or the
    /// latest of another release]
    #[schema(value_type = Option<String>)]
    pub from: Option<RevisionRef>,
    /// A revision's number or id [default: the latest]
    #[schema(value_type = Option<String>)]
    pub to: Option<RevisionRef>,
    #[serde(default)]
    #[arg(skip)]
    pub layer: Compared,
    /// Take FROM from the release of this name; a value that only one of them masks reads as
    /// changed
    #[arg(long, value_name = "RELEASE")]
    pub from_release: Option<String>,
    /// Take FROM from the release in this namespace
    #[arg(long, value_name = "NAMESPACE")]
    pub from_namespace: Option<String>,
    /// Take FROM from the release in this cluster
    #[arg(long, value_name = "NAME")]
    pub from_cluster: Option<String>,
}

short_listing!(Diff => Delta: differences);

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
pub(super) type Side<'a> = (&'a Release, &'a Revision);

impl Question for Diff {
    type Answer = Comparison;

    async fn answer(&self, logbook: &Logbook) -> Result<Comparison> {
        self.compare(logbook, Masking::On).await
    }
}

impl Diff {
    pub(super) async fn compare(&self, logbook: &Logbook, masking: Masking) -> Result<Comparison> {
        let release = logbook.release(&self.selector, &self.release).await?;
        let to = logbook.revision(&release, self.to.as_ref()).await?;
        let from_release = self.other_release(logbook, &release).await?;
        let from = match (&from_release, &self.from) {
            (None, None) => {
                match logbook.reader.revision(&release, Which::BaselineOf(&to)).await? {
                    None if !to.has_known_past => {
                        return Err(LogbookError::Invalid(format!(
                            "no deployed revision of {release} before {} is on record: name two to compare",
                            to.revision
                        )));
                    }
                    baseline => baseline,
                }
            }
            (other, from) => {
                Some(logbook.revision(other.as_ref().unwrap_or(&release), from.as_ref()).await?)
            }
        };

        let before = from.as_ref().map(|from| (from_release.as_ref().unwrap_or(&release), from));
        let differences = match self.layer {
            Compared::Manifest => {
                logbook.compare_resources(before, (&release, &to), masking).await?
            }
            _ => self.compare_values(logbook, before, (&release, &to), masking).await?,
        };
        Ok(Comparison { release, from_release, from, to, differences })
    }

    async fn other_release(&self, logbook: &Logbook, own: &Release) -> Result<Option<Release>> {
        let named = [&self.from_cluster, &self.from_namespace, &self.from_release];
        let [cluster, namespace, release] = named.map(Option::as_ref);
        if cluster.or(namespace).or(release).is_none() {
            return Ok(None);
        }
        let selector =
            Selector::of(cluster.unwrap_or(&own.cluster), namespace.unwrap_or(&own.namespace));
        logbook.release(&selector, release.unwrap_or(&own.release)).await.map(Some)
    }

    async fn compare_values(
        &self,
        logbook: &Logbook,
        from: Option<Side<'_>>,
        (release, to): Side<'_>,
        masking: Masking,
    ) -> Result<Vec<Delta>> {
        let layer =
            if self.layer == Compared::Computed { Layer::Computed } else { Layer::Supplied };
        let (mut before, mut after) = (Leaves::new(), logbook.reader.leaves(release, to).await?);
        let mut share_a_key = None;
        if let Some((other, from)) = from {
            before = logbook.reader.leaves(other, from).await?;
            if other.pk != release.pk {
                let mut sides = [(release, to, &mut after), (other, from, &mut before)];
                let numbers = logbook.make_comparable(&mut sides, layer).await?;
                share_a_key = Some(numbers[0] == numbers[1]);
            }
        }
        let [mut old, mut new] = [&before, &after].map(|leaves| tree_of(leaves.clone(), layer));
        if masking == Masking::Off {
            new = layer.of(logbook.record(to).await?);
            if let Some((_, from)) = from {
                old = layer.of(logbook.record(from).await?);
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
}
