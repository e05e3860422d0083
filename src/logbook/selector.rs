//! From what a person typed to a release and a revision.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Logbook, LogbookError, Release, Result};
use crate::store::{ReleaseFilter, StoredRelease, StoredRevision, Which};
use crate::text::enumerate;

/// Where to look. `None` is everywhere.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Selector {
    pub cluster: Option<String>,
    /// The asker's kubeconfig context. It stands for `cluster` if one is on record by that name.
    pub context: Option<String>,
    pub namespace: Option<String>,
}

impl Selector {
    pub(super) fn filter<'a>(&'a self, release: Option<&'a str>) -> ReleaseFilter<'a> {
        ReleaseFilter {
            cluster: self.cluster.as_deref(),
            context: self.context.as_deref(),
            namespace: self.namespace.as_deref(),
            release,
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "namespace {namespace}")?,
            None => f.write_str("any namespace")?,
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
        let places = |releases: &[StoredRelease]| {
            enumerate(
                releases.iter().map(|found| format!("{} of {}", found.namespace, found.cluster)),
                5,
            )
        };
        let mut found = self.store.releases(selector.filter(Some(name))).await?;
        if found.len() > 1 {
            return Err(LogbookError::AmbiguousRelease {
                name: name.into(),
                places: places(&found),
            });
        }
        if let Some(release) = found.pop() {
            // A daemon may know its one cluster by another name than the asker does. Among several,
            // that is a guess.
            let unknown = selector
                .context
                .as_ref()
                .filter(|name| selector.cluster.is_none() && **name != release.cluster);
            return match unknown {
                Some(context) if self.store.has_several_clusters().await? => {
                    Err(LogbookError::Invalid(format!(
                        "no cluster on record is named {context}, but {} has {release}: name that with --cluster",
                        release.cluster
                    )))
                }
                _ => Ok(release),
            };
        }
        let hint = match &self.store.releases(Selector::default().filter(Some(name))).await?[..] {
            [] => ": see `helm-logbook releases -A`".into(),
            elsewhere => format!(
                ", but there is one in {}: name that with -n or --cluster",
                places(elsewhere)
            ),
        };
        Err(LogbookError::NoRelease { name: name.into(), scope: selector.to_string(), hint })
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
                let deployed = self.store.revision(release, Which::DeployedAt(time)).await?;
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
        if let Some(revision) = self.store.revision(release, which).await? {
            return Ok(revision);
        }
        let numbers =
            self.store.revisions(release).await?.iter().map(|revision| revision.revision).collect();
        Err(LogbookError::NoRevision {
            wanted,
            release: release.to_string(),
            on_record: ranges(numbers),
        })
    }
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
