//! Whether the record may be behind a cluster, which every page must say.

use askama::Template;
use askama::filters::HtmlSafe;
use jiff::{SignedDuration, Timestamp};

use super::show;
use crate::logbook::{Cluster, Coverage, Gap, Selector, TypedPeriod, Unjudged, UnjudgedRelease};
use crate::recorder::Health;
use crate::web::{Problem, Site};

/// A watch that hangs reports no error, and nor does a daemon that has stopped. The alert
/// `HelmLogbookOutOfSync` allows as long.
const LONGEST_SILENCE: SignedDuration = SignedDuration::from_mins(5);
const CLUSTERS_NAMED: usize = 3;
const RELEASES_NAMED: usize = 10;
const FRESH: (&str, &str) = ("fresh", "good");

#[derive(Default, Template)]
#[template(path = "sync.html")]
pub struct SyncNotice {
    /// What keeps the whole daemon from being up to date.
    reason: Option<&'static str>,
    /// Each cluster that is behind, with its last sync.
    behind: Vec<(String, Option<Timestamp>)>,
    /// What is not being watched of the other clusters.
    lapses: Vec<Gap>,
    /// The releases that the page would cover, if they had a verdict.
    pub unjudged: Vec<UnjudgedRelease>,
}

impl HtmlSafe for SyncNotice {}

impl SyncNotice {
    /// It names only `visible` clusters, and of those only the one that a page is `about`.
    pub fn new(health: &Health, visible: &[Cluster], about: Option<&str>, now: Timestamp) -> Self {
        let watched = health.clusters();
        let mut behind = Vec::new();
        for cluster @ Cluster { name, last_sync } in visible {
            let watch = watched.get(name);
            let is_silent = last_sync.is_some_and(|at| now.duration_since(at) > LONGEST_SILENCE);
            let is_behind = is_silent || watch.is_some_and(|watch| watch.has_errors);
            let matters = match about {
                Some(about) => about == name,
                None => watch.is_some() || !cluster.is_gone(visible, now),
            };
            if is_behind && matters {
                behind.push((name.clone(), watch.and_then(|it| it.synced_at).or(*last_sync)));
            }
        }
        let has_unread_cluster = watched.iter().any(|(name, watch)| {
            watch.synced_at.is_none() && visible.iter().all(|cluster| cluster.name != *name)
        });
        let unread = (has_unread_cluster && about.is_none())
            .then_some("one of the clusters that the daemon watches has not answered yet");
        Self { reason: health.readiness().err().or(unread), behind, ..Self::default() }
    }

    /// For a page that could read as an all-clear. A cluster may be in sync while one of its
    /// namespaces is no longer watched, or one of its releases is not judged.
    pub async fn look_closer(
        &mut self,
        site: &Site,
        selector: Selector,
        release: Option<String>,
        all: &[Cluster],
    ) -> Result<(), Problem> {
        let period = TypedPeriod::instant(Timestamp::now());
        let mut gaps =
            site.ask(&Coverage { selector: selector.clone(), release: None, period }).await?;
        let fresh: Vec<_> = all.iter().filter(|it| self.freshness(it, all) == FRESH).collect();
        gaps.retain(|gap| gap.until.is_none() && fresh.iter().any(|it| it.name == gap.cluster));
        (self.lapses, self.unjudged) = (gaps, site.ask(&Unjudged { selector, release }).await?);
        Ok(())
    }

    /// What to call the record of `cluster`, and in which tone.
    pub fn freshness(&self, cluster: &Cluster, all: &[Cluster]) -> (&'static str, &'static str) {
        match cluster.last_sync {
            _ if self.behind.iter().any(|(name, _)| *name == cluster.name) => ("behind", "warning"),
            _ if cluster.is_gone(all, Timestamp::now()) => ("of a cluster that is gone", "default"),
            Some(_) => FRESH,
            None => ("from a dump", "default"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cluster_that_nobody_has_heard_from_is_behind_but_a_dump_is_not() {
        let now = Timestamp::UNIX_EPOCH + SignedDuration::from_hours(1);
        let cluster = |name: &str, minutes: Option<i64>| Cluster {
            name: name.into(),
            last_sync: minutes.map(|minutes| now - SignedDuration::from_mins(minutes)),
        };
        let clusters = [cluster("east", Some(1)), cluster("west", Some(9)), cluster("dump", None)];
        let behind = |about| SyncNotice::new(&Health::default(), &clusters, about, now).behind;
        assert_eq!(behind(None), [("west".into(), clusters[1].last_sync)]);
        assert_eq!(behind(Some("east")), []);
    }

    #[test]
    fn only_its_own_pages_say_that_a_cluster_which_is_gone_is_behind() {
        let now = Timestamp::UNIX_EPOCH + SignedDuration::from_hours(200);
        let clusters = [("old", Timestamp::UNIX_EPOCH), ("new", now)]
            .map(|(name, at)| Cluster { name: name.into(), last_sync: Some(at) });
        let behind = |all, about| SyncNotice::new(&Health::default(), all, about, now).behind.len();
        assert_eq!((behind(&clusters, None), behind(&clusters, Some("old"))), (0, 1));
        assert_eq!(behind(&clusters[..1], None), 1, "no other has taken its place");
    }
}
