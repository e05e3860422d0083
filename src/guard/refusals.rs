//! A refused upgrade never becomes a revision, so it is kept as an event.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::admission::Candidate;
use super::{Guard, message};
use crate::audit::Finding;

/// Flux retries a refused upgrade without limit.
const BETWEEN_REPEATS: Duration = Duration::from_hours(1);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Refusal {
    namespace: String,
    release: String,
    user: String,
    /// Names the revision and the keys.
    why: String,
}

/// When each refusal of the last hour was noted.
#[derive(Default)]
pub struct Refusals(Mutex<HashMap<Refusal, Instant>>);

impl Refusals {
    fn recent(&self) -> MutexGuard<'_, HashMap<Refusal, Instant>> {
        let mut noted = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        noted.retain(|_, at| at.elapsed() < BETWEEN_REPEATS);
        noted
    }
}

impl Guard {
    /// Writes in the background: an answer that waited for the database could come too late, and
    /// the API server would then allow the upgrade.
    pub(super) fn note_refusal(self: &Arc<Self>, candidate: &Candidate, loss: &Finding) {
        let refusal = Refusal {
            namespace: candidate.namespace.clone(),
            release: candidate.release.clone(),
            user: message::cut(&candidate.user, 1024),
            why: message::one_line(loss),
        };
        match self.refusals.recent().entry(refusal.clone()) {
            Entry::Occupied(_) => return,
            Entry::Vacant(entry) => entry.insert(Instant::now()),
        };
        let guard = self.clone();
        tokio::spawn(async move {
            let Refusal { namespace, release, user, why } = &refusal;
            let names = [&guard.cluster, namespace, release].map(String::as_str);
            let actor = Some(user.as_str()).filter(|user| !user.is_empty());
            if let Err(error) = guard.logbook.note_refusal(names, actor, why).await {
                tracing::error!("the guard cannot note a refusal: {error}");
                guard.refusals.recent().remove(&refusal);
            }
        });
    }
}
