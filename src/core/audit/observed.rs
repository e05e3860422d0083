//! Turns what was observed of a revision into the auditor's [`Entry`].

use super::controller::CONFIG_HASH_LABEL;
use super::{Controller, ControllerKind, Entry, INTENT_LABEL};
use crate::release::{Labels, Record, Status, digest_of};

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
        let is_rollback = Status::is_rollback(seen());
        let timed_out = !is_first && Status::timed_out(seen());
        let client = self.client.as_deref();
        let controller = Controller::of(&self.record, &self.labels, client, self.actor.as_deref());
        let writer =
            client.map_or(controller.as_ref().map(|it| it.kind), ControllerKind::of_client);
        Entry {
            id: self.id.clone(),
            installation,
            was_deployed: Status::was_deployed(seen()),
            is_rollback,
            is_revert: false,
            timed_out,
            follows_gap,
            intent: self.labels.get(INTENT_LABEL).filter(|intent| !intent.is_empty()).cloned(),
            controller,
            is_remediation: (is_rollback || timed_out)
                && writer.is_some_and(ControllerKind::remediates),
            config_hash: self.labels.get(CONFIG_HASH_LABEL).map(digest_of),
            actor: self.actor.clone(),
            client: self.client.clone(),
        }
    }
}
