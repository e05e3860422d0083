//! From what a person typed to a release and a revision.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::places::nearest;
use super::{Logbook, LogbookError, Release, Result, Revision};
use crate::store::{ReleaseFilter, Which};
use crate::time::Typed;

/// Where to look. `None` is everywhere.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Selector {
    pub cluster: Option<String>,
    /// The asker's kubeconfig context. Without `cluster`, one of this name must be on record.
    pub context: Option<String>,
    pub namespace: Option<String>,
}

impl Selector {
    pub fn of(cluster: &str, namespace: &str) -> Self {
        Self { cluster: Some(cluster.into()), context: None, namespace: Some(namespace.into()) }
    }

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
#[derive(Clone, Debug, PartialEq, SerializeDisplay, DeserializeFromStr)]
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

impl fmt::Display for RevisionRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Id(id) => id.fmt(f),
        }
    }
}

/// One revision of one release: the latest, unless another is named by number, id or time.
#[derive(Default, Serialize, Deserialize, utoipa::ToSchema, clap::Args)]
pub struct RevisionSelector {
    #[serde(flatten)]
    #[arg(skip)]
    pub selector: Selector,
    /// The release; it needs a namespace only if several have one of that name
    pub release: String,
    /// A revision's number, or its id from `history` [default: the latest]
    #[schema(value_type = Option<String>)]
    #[arg(long, value_name = "N")]
    pub revision: Option<RevisionRef>,
    /// The revision that was deployed at this time
    #[schema(value_type = Option<String>, format = DateTime)]
    #[arg(long, value_name = "TIME", conflicts_with = "revision")]
    pub at: Option<Typed>,
}

impl RevisionSelector {
    pub fn of(release: &Release, revision: &Revision) -> Self {
        let selector = Selector::of(&release.cluster, &release.namespace);
        let revision = Some(RevisionRef::Id(revision.id.clone()));
        Self { selector, release: release.release.clone(), revision, at: None }
    }

    pub(super) async fn find(&self, logbook: &Logbook) -> Result<(Release, Revision)> {
        let release = logbook.release(&self.selector, &self.release).await?;
        let revision = match (&self.revision, self.at.map(Typed::start)) {
            (Some(_), Some(_)) => {
                return Err(LogbookError::Invalid("name a revision or a time, not both".into()));
            }
            (wanted, None) => logbook.revision(&release, wanted.as_ref()).await?,
            (None, Some(time)) => {
                (logbook.reader.revision(&release, Which::DeployedAt(time)).await?).ok_or_else(
                    || LogbookError::NotDeployed { release: release.to_string(), time },
                )?
            }
        };
        Ok((release, revision))
    }
}

impl Logbook {
    pub(super) async fn release(&self, selector: &Selector, name: &str) -> Result<Release> {
        let selector = self.resolve(selector).await?;
        match <[_; 1]>::try_from(self.releases_named(&selector, name).await?) {
            Ok([release]) => Ok(release),
            Err(several) => {
                let places = several.iter().map(Release::place).collect();
                Err(LogbookError::AmbiguousRelease { name: name.into(), places })
            }
        }
    }

    /// At least one.
    pub(super) async fn releases_named(
        &self,
        selector: &Selector,
        name: &str,
    ) -> Result<Vec<Release>> {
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
            elsewhere: elsewhere.iter().map(Release::place).collect(),
            nearest: nearest(name, neighbours.into_iter().map(|it| it.release)),
        })
    }

    /// The revision that is `wanted`, or else the latest.
    pub(super) async fn revision(
        &self,
        release: &Release,
        wanted: Option<&RevisionRef>,
    ) -> Result<Revision> {
        let wanted =
            wanted.cloned().unwrap_or_else(|| RevisionRef::Id(release.revision_id.clone()));
        let which = match &wanted {
            RevisionRef::Number(number) => Which::Number(*number),
            RevisionRef::Id(id) => Which::Id(id),
        };
        if let Some(revision) = self.reader.revision(release, which).await? {
            return Ok(revision);
        }
        let revisions = self.reader.revisions(release).await?;
        let on_record =
            ranges(&revisions.iter().map(|it| it.revision).sorted().dedup().collect_vec());
        Err(LogbookError::NoRevision { wanted, release: release.to_string(), on_record })
    }
}

/// `1-3, 7`, of sorted numbers.
fn ranges(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| b - a == 1).map(range).join(", ")
}
