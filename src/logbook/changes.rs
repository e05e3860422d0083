//! What changed anywhere in a period, or wherever a path matches.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Coverage, Delta, Gap, Logbook, LogbookError, Question, Result, Selector, Source};
use crate::release::Status;
use crate::store::{ChangeFilter, LeafChange, Period};
use crate::values::Glob;

const MOST_CHANGES: usize = 50_000;
const LONGEST_PATTERN: usize = 1000;

/// Changes of computed values, each against the revision before.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Changes {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: Option<String>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub since: Option<Timestamp>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub until: Option<Timestamp>,
    /// A path or subtree, with `*` and `?`. A leading `*.` matches at the top level too.
    pub path: Option<String>,
    pub source: Option<Source>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Timeline {
    /// Oldest first, with those of one revision together.
    pub changes: Vec<ValueChange>,
    pub gaps: Vec<Gap>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ValueChange {
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    pub installation: u32,
    pub revision: u32,
    pub revision_id: String,
    pub status: Status,
    #[schema(value_type = String, format = DateTime)]
    pub deployed_at: Timestamp,
    pub actor: Option<String>,
    #[serde(flatten)]
    pub delta: Delta,
}

impl Question for Changes {
    type Answer = Timeline;

    async fn answer(&self, logbook: &Logbook) -> Result<Timeline> {
        let Self { ref selector, ref release, since, until, ref path, source } = *self;
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return Err(LogbookError::Invalid(
                "the period ends before it begins: swap `since` and `until`".into(),
            ));
        }
        if path.as_ref().is_some_and(|path| path.len() > LONGEST_PATTERN) {
            return Err(LogbookError::Invalid(format!(
                "a path's pattern is at most {LONGEST_PATTERN} bytes long"
            )));
        }
        let gaps = Coverage { selector: selector.clone(), release: release.clone(), since, until }
            .answer(logbook)
            .await?;

        let patterns: Vec<_> = path
            .iter()
            .flat_map(|path| [Some(path.as_str()), path.strip_prefix("*.")])
            .flatten()
            .collect();
        let paths: Vec<_> = patterns.iter().map(|pattern| up_to_first_list(pattern)).collect();
        let releases = selector.filter(release.as_deref());
        let filter =
            ChangeFilter { releases, period: Period { since, until }, paths: &paths, source };
        let mut leaves = logbook.store.changes(filter, MOST_CHANGES + 1).await?;
        if leaves.len() > MOST_CHANGES {
            return Err(LogbookError::Invalid(format!(
                "there are more than {MOST_CHANGES} such changes: name a shorter period, a path, a namespace or a release"
            )));
        }
        leaves.sort_by(|a, b| {
            (a.deployed_at, &a.revision_id, &*a.path).cmp(&(
                b.deployed_at,
                &b.revision_id,
                &*b.path,
            ))
        });

        let mut changes: Vec<_> = leaves.iter().flat_map(itemize).collect();
        if paths != patterns {
            let globs: Vec<_> =
                patterns.iter().map(|pattern| Glob::from(pattern.to_string())).collect();
            // A list that came or went is one change, which takes in all its entries.
            let is_whole_list = |delta: &Delta| delta.before.is_array() || delta.after.is_array();
            changes.retain(|ValueChange { delta, .. }| {
                is_whole_list(delta) || globs.iter().any(|glob| glob.covers(&delta.path))
            });
        }
        Ok(Timeline { changes, gaps })
    }
}

/// A list is stored as one value.
fn up_to_first_list(pattern: &str) -> &str {
    let mut indices = pattern.match_indices('[').map(|(at, _)| &pattern[..at]);
    indices.find(|before| !before.ends_with('\\')).unwrap_or(pattern)
}

/// One change for each entry of a list that changed.
fn itemize(leaf: &LeafChange) -> impl Iterator<Item = ValueChange> {
    Delta::all(&leaf.path, leaf.before.as_deref(), leaf.after.as_deref()).into_iter().map(|delta| {
        ValueChange {
            cluster: leaf.cluster.clone(),
            namespace: leaf.namespace.clone(),
            release: leaf.release.clone(),
            installation: leaf.installation,
            revision: leaf.revision,
            revision_id: leaf.revision_id.clone(),
            status: leaf.status,
            deployed_at: leaf.deployed_at,
            actor: leaf.actor.clone(),
            delta: Delta { source: Some(leaf.source), ..delta },
        }
    })
}
