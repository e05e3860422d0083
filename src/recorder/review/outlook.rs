//! The end of a release's history, read without the writer, so that the guard can judge what would
//! come next.

use std::sync::Arc;

use tokio::sync::Mutex;

use super::pass::{load, resume};
use super::plan::Plan;
use crate::audit::Preview;
use crate::policy::ReleasePolicy;
use crate::seal::Key;
use crate::store::{Result, Store, UnderReview};

/// With more revisions than this since the checkpoint, the review has not caught up.
const MOST_REPLAYED: usize = 8;

pub struct Outlook<'a> {
    pub preview: Preview<'a>,
    /// Of the installation that the latest revision belongs to.
    pub first_deployed: jiff::Timestamp,
}

impl<'a> Outlook<'a> {
    /// `None` unless the latest revision on record has `number`, if one is given, and Helm has
    /// finished with it.
    pub async fn after(
        number: Option<u32>,
        [cluster, namespace, name]: [&str; 3],
        store: &Store,
        key: &Arc<Key>,
        policy: &'a ReleasePolicy<'a>,
    ) -> Result<Option<Self>> {
        let mut snapshot = store.snapshot(key.clone()).await?;
        let Some(release) = snapshot.release(cluster, namespace, name).await? else {
            return Ok(None);
        };
        let store = UnderReview { release: &release, key, transaction: &Mutex::new(snapshot) };
        // Only a history that is whole gets a review.
        let Some((checkpoint, secrets)) = store.last_review().await? else { return Ok(None) };

        let Plan { start, previous, baseline, revisions } =
            Plan::new(&store, Some(checkpoint)).await?;
        let Some(latest) =
            revisions.last().filter(|latest| number.is_none_or(|number| number == latest.number))
        else {
            return Ok(None);
        };
        let is_finished = store
            .statuses(&[latest])
            .await?
            .iter()
            .flatten()
            .any(|(status, _)| !status.is_pending());
        if !is_finished || revisions.len() > MOST_REPLAYED {
            return Ok(None);
        }

        let (auditor, previous) = resume(&store, policy, start.memory, baseline, previous).await?;
        let mut preview = Preview::new(auditor.without_conditions(), previous, secrets.open(key)?);
        for facts in &revisions {
            load(&store, &[facts])
                .await?
                .into_iter()
                .for_each(|earlier| _ = preview.follow(earlier));
        }
        Ok(Some(Self { preview, first_deployed: latest.first_deployed }))
    }
}
