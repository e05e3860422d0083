//! The summary of a release's past, which stands in for the history that retention removes.

use std::sync::Arc;

use jiff::Timestamp;

use super::{LastParts, Result, Sealed, Store, Stored};
use crate::blocking;
use crate::policy::Policy;
use crate::review::Summarizer;
use crate::seal::Key;

/// What the auditor remembered after one revision.
pub(super) struct Summary {
    pub memory: Sealed,
    /// The release's checkpoint at the time. A review that has come between leaves another.
    pub checkpoint: Option<Sealed>,
}

impl Store {
    /// For the revision at `position`. `None` if the release has changed and is yet to be reviewed,
    /// or if that revision lies before its horizon.
    pub(super) async fn summarize(
        &self,
        key: &Arc<Key>,
        policy: &Arc<Policy>,
        names: [&str; 3],
        position: i64,
    ) -> Result<Option<Summary>> {
        let now = Timestamp::now();
        let snapshot = self.snapshot(key, names).await?;
        let Some(mut snapshot) = snapshot.filter(|it| it.release.ticket.is_none()) else {
            return Ok(None);
        };
        let plan = match snapshot.plan_from_checkpoint(now).await? {
            Some(plan) if plan.timeline.start.position() <= position => plan,
            _ => snapshot.plan_from_start(now).await?,
        };
        let checkpoint = snapshot.checkpoint.take();
        let release = Arc::new(snapshot.into_release());
        let last = plan.revisions.values().find(|it| it.facts.position == Some(position));
        let last = last.map(|recorded| recorded.facts.pk);
        let Some(mut summarizer) = last.and_then(|last| Summarizer::new(plan, last)) else {
            return Ok(None);
        };

        let mut last_parts = LastParts::default();
        while !summarizer.wanted().is_empty() {
            let wanted: Vec<_> = summarizer.wanted().iter().map(|it| it.record).collect();
            let stored = self.next_records(key, &wanted, &mut last_parts).await?;
            let (policy, release) = (policy.clone(), release.clone());
            summarizer = blocking::run(move || -> Result<_> {
                let records = stored.into_iter().map(Stored::parse);
                let policy = release.policy(&policy);
                summarizer.feed(records.collect::<Result<_, _>>()?, &policy);
                Ok(summarizer)
            })
            .await?;
        }
        Ok(Some(Summary { memory: Sealed::new(key, &summarizer.finish()), checkpoint }))
    }
}
