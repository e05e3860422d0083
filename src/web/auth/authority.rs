//! What a user may do in each namespace.
//!
//! A cluster that this daemon watches decides for itself, by SubjectAccessReview. For any other,
//! the policy file does. If a cluster cannot be asked, the request fails: an answer that left its
//! namespaces out would read as an all-clear.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde_json::json;
use tokio::sync::{Mutex, Semaphore};

use super::cache::Cache;
use super::{User, unavailable};
use crate::cluster::Cluster;
use crate::logbook::{Namespace, Visibility};
use crate::policy::{Policy, Verb};
use crate::web::Problem;

/// Together with the age of a token's review, this makes a minute.
const DECISION_LIFETIME: Duration = Duration::from_secs(50);
/// For all users together.
const REVIEWS_AT_ONCE: usize = 32;

pub struct Authority {
    watched: Vec<Cluster>,
    policy: Arc<Policy>,
    /// For each account in each cluster.
    decisions: Cache<Mutex<Decisions>>,
    permits: Semaphore,
}

/// By verb and namespace.
type Decisions = HashMap<(Verb, String), bool>;

/// As Kubernetes spells it.
const ALL_NAMESPACES: &str = "";

impl Authority {
    pub fn new(watched: Vec<Cluster>, policy: Arc<Policy>) -> Self {
        Self {
            watched,
            policy,
            decisions: Cache::new(DECISION_LIFETIME),
            permits: Semaphore::new(REVIEWS_AT_ONCE),
        }
    }

    pub async fn allows(
        &self,
        user: &User,
        verb: Verb,
        place: &Namespace,
    ) -> Result<bool, Problem> {
        match self.watched(&place.cluster) {
            Some(cluster) => Ok(self.decide(user, verb, cluster, &[&place.namespace]).await?[0]),
            None => Ok(self.policy_allows(user, verb, place)),
        }
    }

    /// The namespaces in which the user may `get`.
    pub async fn visibility(
        &self,
        user: &User,
        on_record: &[Namespace],
    ) -> Result<Visibility, Problem> {
        let unwatched: Vec<_> =
            on_record.iter().filter(|place| self.watched(&place.cluster).is_none()).collect();
        let needs_policy = self.watched.is_empty() || !unwatched.is_empty();
        let mut sees_all =
            !needs_policy || self.policy.grants_everywhere(user.name(), user.groups(), Verb::Get);
        let mut visible = unwatched;
        visible.retain(|place| self.policy_allows(user, Verb::Get, place));

        for cluster in &self.watched {
            let places = on_record.iter().filter(|place| place.cluster == cluster.name);
            if self.decide(user, Verb::Get, cluster, &[ALL_NAMESPACES]).await?[0] {
                visible.extend(places);
                continue;
            }
            sees_all = false;
            let names: Vec<_> = places.clone().map(|place| place.namespace.as_str()).collect();
            let decisions = self.decide(user, Verb::Get, cluster, &names).await?;
            visible.extend(places.zip(decisions).filter_map(|(place, may)| may.then_some(place)));
        }
        if sees_all {
            return Ok(Visibility::All);
        }
        let sees_nothing = visible.is_empty() && !on_record.is_empty();
        if let Some(why) = user.why_no_groups.as_ref().filter(|_| sees_nothing) {
            let message = format!("{} may see no namespace, and has no groups: {why}", user.name());
            return Err(Problem::new(StatusCode::FORBIDDEN, message));
        }
        Ok(Visibility::Only(visible.into_iter().cloned().collect()))
    }

    fn watched(&self, name: &str) -> Option<&Cluster> {
        self.watched.iter().find(|cluster| cluster.name == name)
    }

    fn policy_allows(&self, user: &User, verb: Verb, place: &Namespace) -> bool {
        self.policy.grants(user.name(), user.groups(), verb, &place.cluster, &place.namespace)
    }

    /// One decision for each of `namespaces`.
    async fn decide(
        &self,
        user: &User,
        verb: Verb,
        cluster: &Cluster,
        namespaces: &[&str],
    ) -> Result<Vec<bool>, Problem> {
        let Some(account) = user.known_to(&cluster.name) else {
            return Ok(vec![false; namespaces.len()]);
        };
        let key = blake3::hash(json!([cluster.name, account]).to_string().as_bytes());
        let entry = self.decisions.entry(key, Instant::now());
        // While it is held, the user's other requests wait for these answers and do not ask again.
        let mut decisions = entry.lock().await;

        let mut reviews = FuturesUnordered::new();
        for namespace in namespaces {
            let question = (verb, (*namespace).to_owned());
            if !decisions.contains_key(&question) {
                reviews.push(async move {
                    let _permit = self.permits.acquire().await;
                    (question, cluster.review_access(account, verb, namespace).await)
                });
            }
        }
        while let Some((question, decision)) = reviews.next().await {
            let decision =
                decision.map_err(|error| unavailable("the cluster what you may do", error))?;
            decisions.insert(question, decision);
        }
        Ok(namespaces.iter().map(|namespace| decisions[&(verb, (*namespace).to_owned())]).collect())
    }
}
