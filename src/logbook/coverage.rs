//! Where the record may be incomplete, so that "no change" can be told from "not known".

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::paging::short_listing;
use super::{Gap, Logbook, Question, Result, Selector, TypedPeriod};
use crate::store::{GapKind, Period, ReleaseFilter, Watch};
use crate::time::in_utc;

/// A daemon notes only now and then that it is still watching.
const HEARTBEAT_ALLOWANCE: SignedDuration = SignedDuration::from_mins(2);

/// The gaps that touch a period, oldest first.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Coverage {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: Option<String>,
    #[serde(flatten)]
    pub period: TypedPeriod,
}

short_listing!(Coverage => Gap);

impl Question for Coverage {
    type Answer = Vec<Gap>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Gap>> {
        let release = self.release.as_deref();
        let selector = logbook.scope(&self.selector, release).await?;
        logbook.gaps(&selector, release, self.period.resolve()?).await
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
        let mut gaps = self.reader.missing(releases, period).await?;
        let is_same_scope = |a: &Watch, b: &Watch| {
            (&a.cluster, &a.driver, &a.namespace) == (&b.cluster, &b.driver, &b.namespace)
        };
        for watches in self.reader.watches(releases).await?.chunk_by(is_same_scope) {
            let stretches: Vec<_> =
                watches.iter().filter_map(|it| it.since.0.zip(it.until.0)).collect();
            let unwatched = unwatched(&stretches, Timestamp::now()).into_iter();
            for Period { since, until } in unwatched.filter(|gap| gap.overlaps(period)) {
                let (cluster, namespace) =
                    (watches[0].cluster.clone(), watches[0].namespace.clone());
                gaps.push(Gap { cluster, namespace, since, until, ..Gap::default() });
            }
        }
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
