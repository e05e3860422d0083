//! Where the record may be incomplete, so that "no change" can be told from "not known".

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Logbook, Question, Result, Selector};
use crate::store::{MissingRevisions, Period, ReleaseFilter};
use crate::time::in_utc;
use crate::words::words;

/// A daemon notes only now and then that it is still watching.
const HEARTBEAT_ALLOWANCE: SignedDuration = SignedDuration::from_mins(2);

/// The gaps that touch a period, oldest first.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Coverage {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: Option<String>,
    #[serde(default, deserialize_with = "crate::time::optional")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub since: Option<Timestamp>,
    #[serde(default, deserialize_with = "crate::time::optional_end")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub until: Option<Timestamp>,
}

words! {
    pub enum GapKind {
        /// No daemon was watching.
        Unwatched = "gap",
        /// Revisions of one release were never seen.
        Missing = "missing",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Gap {
    pub kind: GapKind,
    pub cluster: String,
    /// Null for all.
    pub namespace: Option<String>,
    /// This and the next three are only for missing revisions.
    pub release: Option<String>,
    pub installation: Option<u32>,
    pub first_revision: Option<u32>,
    pub last_revision: Option<u32>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub since: Option<Timestamp>,
    /// Null while it lasts.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub until: Option<Timestamp>,
}

impl From<MissingRevisions> for Gap {
    fn from(row: MissingRevisions) -> Self {
        Self {
            kind: GapKind::Missing,
            cluster: row.cluster,
            namespace: Some(row.namespace),
            release: Some(row.release),
            installation: Some(row.installation),
            first_revision: Some(row.first_revision),
            last_revision: Some(row.last_revision),
            since: Some(row.since),
            until: Some(row.until),
        }
    }
}

impl Question for Coverage {
    type Answer = Vec<Gap>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Gap>> {
        let release = self.release.as_deref();
        let selector = logbook.scope(&self.selector, release).await?;
        logbook.gaps(&selector, release, Period { since: self.since, until: self.until }).await
    }
}

impl Logbook {
    /// Oldest first.
    pub(super) async fn gaps(
        &self,
        selector: &Selector,
        release: Option<&str>,
        period: Period,
    ) -> Result<Vec<Gap>> {
        let mut gaps = Vec::new();
        if release.is_none() {
            gaps = self.gaps_of(selector.filter(None), period).await?;
        } else {
            for release in self.reader.releases(selector.filter(release)).await? {
                // Up to the latest revision of a release that was never reinstalled, the numbers
                // show whatever was missed.
                let is_told_by_numbers = |gap: &Gap| {
                    let end = [gap.until, period.until].into_iter().flatten().min();
                    release.installation == 1 && end.is_some_and(|end| end <= release.deployed_at)
                };
                let own = self.gaps_of(release.filter(), period).await?.into_iter();
                gaps.extend(
                    own.filter(|it| it.kind == GapKind::Missing || !is_told_by_numbers(it)),
                );
            }
        }
        gaps.sort_by(|a, b| (a.since, a).cmp(&(b.since, b)));
        gaps.dedup();
        Ok(gaps)
    }

    async fn gaps_of(&self, releases: ReleaseFilter<'_>, period: Period) -> Result<Vec<Gap>> {
        let mut gaps = Vec::new();
        for (scope, stretches) in self.reader.watches(releases).await? {
            let unwatched = unwatched(&stretches, Timestamp::now())
                .into_iter()
                .filter(|gap| gap.overlaps(period));
            gaps.extend(unwatched.map(|Period { since, until }| Gap {
                kind: GapKind::Unwatched,
                cluster: scope.cluster.clone(),
                namespace: scope.namespace.clone(),
                release: None,
                installation: None,
                first_revision: None,
                last_revision: None,
                since,
                until,
            }));
        }
        gaps.extend(self.reader.missing(releases, period).await?.into_iter().map(Gap::from));
        Ok(gaps)
    }
}

/// All the time outside `stretches`, which are ordered by their start.
fn unwatched(stretches: &[(Timestamp, Timestamp)], now: Timestamp) -> Vec<Period> {
    let (mut gaps, mut watched_until) = (Vec::new(), None);
    for &(since, until) in stretches {
        if watched_until < Some(since) {
            gaps.push(Period { since: watched_until, until: Some(since) });
        }
        watched_until = watched_until.max(Some(until));
    }
    if watched_until < Some(now - HEARTBEAT_ALLOWANCE) {
        gaps.push(Period { since: watched_until, until: None });
    }
    gaps
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let when = match (self.since.map(in_utc), self.until.map(in_utc)) {
            (Some(since), Some(until)) => format!(" between {since} and {until}"),
            (Some(since), None) => format!(" after {since}"),
            (None, Some(until)) => format!(" before {until}"),
            (None, None) => String::new(),
        };
        let Self { cluster, namespace, release, .. } = self;
        let (Some(first), Some(last)) = (self.first_revision, self.last_revision) else {
            let namespace =
                namespace.as_ref().map(|name| format!("namespace {name} of ")).unwrap_or_default();
            return write!(
                f,
                "No daemon watched {namespace}cluster {cluster}{when}, so something may be missing."
            );
        };
        let (which, verb) = if first == last {
            (format!("Revision {first}"), "is")
        } else {
            (format!("Revisions {first}-{last}"), "are")
        };
        let [release, namespace] =
            [release, namespace].map(|name| name.as_deref().unwrap_or_default());
        write!(
            f,
            "{which} of {release} in {namespace} of cluster {cluster}, written{when}, {verb} not on record."
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_stretches_leave_no_gap_and_a_daemon_that_stopped_leaves_an_open_one() {
        let at = |minute: i64| Timestamp::from_second(minute * 60).unwrap();
        let stretches = [(at(10), at(30)), (at(15), at(20)), (at(25), at(40)), (at(50), at(60))];
        let gaps = |now| -> Vec<_> {
            unwatched(&stretches, at(now)).iter().map(|gap| (gap.since, gap.until)).collect()
        };
        assert_eq!(gaps(61), [(None, Some(at(10))), (Some(at(40)), Some(at(50)))]);
        assert_eq!(gaps(70)[2], (Some(at(60)), None));
    }
}
