//! Identity by TokenReview.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::try_join_all;
use tokio::sync::OnceCell;

use super::cache::Cache;
use super::{Throttle, User, session, unauthorized, unavailable};
use crate::cluster::Cluster;
use crate::web::Problem;

const VERDICT_LIFETIME: Duration = Duration::from_secs(10);

pub struct TokenReviews {
    clusters: Vec<Cluster>,
    verdicts: Cache<OnceCell<Option<Arc<User>>>>,
    /// Tokens that were right when last reviewed. A flood of wrong ones does not hold them up.
    familiar: Cache<()>,
}

impl TokenReviews {
    pub fn new(clusters: Vec<Cluster>) -> Self {
        Self {
            clusters,
            verdicts: Cache::new(VERDICT_LIFETIME),
            familiar: Cache::new(session::LIFETIME),
        }
    }

    pub(super) async fn identify(
        &self,
        token: &str,
        throttle: &Throttle,
    ) -> Result<Arc<User>, Problem> {
        let key = blake3::hash(token.as_bytes());
        let is_familiar = self.familiar.contains(&key, Instant::now());
        if !is_familiar {
            throttle.take_turn().await?;
        }
        let verdict = self.verdicts.entry(key, Instant::now());
        let Some(user) = verdict.get_or_try_init(|| self.review(token)).await? else {
            self.familiar.remove(&key, Instant::now());
            return Err(unauthorized("the cluster does not accept that token"));
        };
        if !is_familiar {
            throttle.give_back();
            self.familiar.entry(key, Instant::now());
        }
        Ok(user.clone())
    }

    async fn review(&self, token: &str) -> Result<Option<Arc<User>>, Problem> {
        // The API server would call this a bad request.
        if token.is_empty() {
            return Ok(None);
        }
        let reviews = self.clusters.iter().map(|cluster| cluster.review_token(token));
        let verdicts = try_join_all(reviews)
            .await
            .map_err(|error| unavailable("the cluster whose token that is", error))?;
        let accounts: Vec<_> = (self.clusters.iter().zip(verdicts))
            .filter_map(|(cluster, info)| Some((cluster.name.clone(), info?)))
            .collect();
        let info = accounts.first().map(|(_, info)| info.clone());
        Ok(info.map(|info| Arc::new(User { info, accounts: Some(accounts), why_no_groups: None })))
    }
}
