//! From what was seen of a revision to its place in the release's history.

use super::{Controller, Entry, INTENT_LABEL};
use crate::release::{Labels, Record, Status};

/// A revision that is yet to be judged.
pub struct Observed {
    pub id: String,
    pub record: Record,
    pub labels: Labels,
    /// Each status that it was seen in, with its description, the earliest first.
    pub statuses: Vec<(Status, String)>,
    pub actor: Option<String>,
    /// The program that wrote it.
    pub client: Option<String>,
}

impl Observed {
    /// A revision that was seen only as `record` shows it.
    pub fn once(id: String, record: Record, labels: Labels) -> Self {
        Self {
            id,
            statuses: vec![(record.status, record.description.clone())],
            record,
            labels,
            actor: None,
            client: None,
        }
    }

    pub fn entry(&self, installation: u32, follows_gap: bool) -> Entry {
        let seen =
            || self.statuses.iter().map(|(status, description)| (*status, description.as_str()));
        let is_first = self.record.first_deployed == self.record.last_deployed;
        Entry {
            id: self.id.clone(),
            installation,
            was_deployed: Status::was_deployed(seen()),
            is_rollback: Status::is_rollback(seen()),
            timed_out: !is_first && Status::timed_out(seen()),
            follows_gap,
            intent: self.labels.get(INTENT_LABEL).filter(|intent| !intent.is_empty()).cloned(),
            controller: Controller::of(
                &self.record,
                &self.labels,
                self.client.as_deref(),
                self.actor.as_deref(),
            ),
            actor: self.actor.clone(),
        }
    }
}
