//! From what a person typed to a release and a revision.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::places::nearest;
use super::{Logbook, LogbookError, Namespace, Release, Result};
use crate::store::{ReleaseFilter, StoredRelease, StoredRevision, Which};

/// Where to look. `None` is everywhere.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Selector {
    pub cluster: Option<String>,
    /// The asker's kubeconfig context. Without `cluster`, one of this name must be on record.
    pub context: Option<String>,
    pub namespace: Option<String>,
}

impl Selector {
    /// It takes no notice of the context, which [`Logbook::resolve`] does.
    pub(super) fn filter<'a>(&'a self, release: Option<&'a str>) -> ReleaseFilter<'a> {
        ReleaseFilter {
            cluster: self.cluster.as_deref(),
            namespace: self.namespace.as_deref(),
            release,
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "namespace {namespace}")?,
            None => f.write_str("any known namespace")?,
        }
        self.cluster.iter().try_for_each(|cluster| write!(f, " of cluster {cluster}"))
    }
}

/// A revision's number, which means the latest record that has it, or its id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum RevisionRef {
    Number(u32),
    Id(String),
}

impl FromStr for RevisionRef {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // An id may happen to be all digits, so its length decides.
        if text.len() == 16 && text.chars().all(|c| c.is_ascii_hexdigit()) {
            return Ok(Self::Id(text.to_ascii_lowercase()));
        }
        text.parse()
            .map(Self::Number)
            .map_err(|_| "expected a revision's number, or its id from `history`")
    }
}

impl TryFrom<String> for RevisionRef {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<RevisionRef> for String {
    fn from(reference: RevisionRef) -> Self {
        reference.to_string()
    }
}

impl fmt::Display for RevisionRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Id(id) => id.fmt(f),
        }
    }
}

impl fmt::Display for StoredRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.release, self.namespace)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.release, self.namespace)
    }
}

impl Logbook {
    pub(super) async fn release(&self, selector: &Selector, name: &str) -> Result<StoredRelease> {
        let selector = self.resolve(selector).await?;
        match <[_; 1]>::try_from(self.releases_named(&selector, name).await?) {
            Ok([release]) => Ok(release),
            Err(several) => {
                let places = several.iter().map(place_of).collect();
                Err(LogbookError::AmbiguousRelease { name: name.into(), places })
            }
        }
    }

    /// At least one.
    pub(super) async fn releases_named(
        &self,
        selector: &Selector,
        name: &str,
    ) -> Result<Vec<StoredRelease>> {
        let found = self.reader.releases(selector.filter(Some(name))).await?;
        if !found.is_empty() {
            return Ok(found);
        }
        self.ensure_judged(selector.filter(Some(name))).await?;
        let elsewhere = self.reader.releases(Selector::default().filter(Some(name))).await?;
        let neighbours = self.reader.releases(selector.filter(None)).await?;
        Err(LogbookError::NoRelease {
            name: name.into(),
            scope: selector.to_string(),
            elsewhere: elsewhere.iter().map(place_of).collect(),
            nearest: nearest(name, neighbours.into_iter().map(|it| it.release)),
        })
    }

    /// The revision that was the deployed one `at` a time, or else as for [`Self::revision`].
    pub(super) async fn revision_or_at(
        &self,
        release: &StoredRelease,
        wanted: Option<&RevisionRef>,
        at: Option<Timestamp>,
    ) -> Result<StoredRevision> {
        match (wanted, at) {
            (Some(_), Some(_)) => {
                Err(LogbookError::Invalid("name a revision or a time, not both".into()))
            }
            (_, None) => self.revision(release, wanted).await,
            (None, Some(time)) => {
                let deployed = self.reader.revision(release, Which::DeployedAt(time)).await?;
                deployed
                    .ok_or_else(|| LogbookError::NotDeployed { release: release.to_string(), time })
            }
        }
    }

    /// The revision that is `wanted`, or else the latest.
    pub(super) async fn revision(
        &self,
        release: &StoredRelease,
        wanted: Option<&RevisionRef>,
    ) -> Result<StoredRevision> {
        let wanted =
            wanted.cloned().unwrap_or_else(|| RevisionRef::Id(release.revision_id.clone()));
        let which = match &wanted {
            RevisionRef::Number(number) => Which::Number(*number),
            RevisionRef::Id(id) => Which::Id(id),
        };
        if let Some(revision) = self.reader.revision(release, which).await? {
            return Ok(revision);
        }
        let numbers = self
            .reader
            .revisions(release)
            .await?
            .iter()
            .map(|revision| revision.revision)
            .collect();
        Err(LogbookError::NoRevision {
            wanted,
            release: release.to_string(),
            on_record: ranges(numbers),
        })
    }
}

fn place_of(release: &StoredRelease) -> Namespace {
    Namespace { cluster: release.cluster.clone(), namespace: release.namespace.clone() }
}

/// `1-3, 7`.
fn ranges(mut numbers: Vec<u32>) -> String {
    numbers.sort_unstable();
    numbers.dedup();
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| b - a == 1).map(range).collect::<Vec<_>>().join(", ")
}
