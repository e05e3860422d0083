//! Who asked to write which object, from the guard's answer until the watch brings the object.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use jiff::{SignedDuration, Timestamp};

use crate::release::{Object, Record, Status};

/// The object may never come, since another webhook may refuse it. So the oldest makes room.
const MOST_KEPT: usize = 4096;
/// Of a UID and a name together.
const MOST_BYTES: usize = 1024;
/// An uninstall that the watch has not brought by then was stopped by something else.
const UNINSTALL_ARRIVES_WITHIN: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    Deploy,
    Uninstall,
}

#[derive(Default)]
pub struct Actors {
    admissions: Mutex<VecDeque<Admission>>,
    on_unexpected: OnceLock<Report>,
}

type Report = Box<dyn Fn(&Object) + Send + Sync>;

struct Admission {
    intent: Intent,
    uid: String,
    user: String,
    at: Timestamp,
}

impl Actors {
    fn admissions(&self) -> MutexGuard<'_, VecDeque<Admission>> {
        self.admissions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn expect(&self, intent: Intent, uid: &str, user: &str) {
        if uid.is_empty() || user.is_empty() || uid.len() + user.len() > MOST_BYTES {
            return;
        }
        let mut admissions = self.admissions();
        if admissions.len() == MOST_KEPT {
            admissions.pop_front();
        }
        admissions.push_back(Admission {
            intent,
            uid: uid.into(),
            user: user.into(),
            at: Timestamp::now(),
        });
    }

    pub fn withdraw(&self, uid: &str) {
        self.admissions().retain(|admission| admission.uid != uid);
    }

    /// Has `report` called for each new revision that the watch brings and nobody was expected to
    /// write.
    pub fn on_unexpected(&self, report: impl Fn(&Object) + Send + Sync + 'static) {
        self.on_unexpected.get_or_init(|| Box::new(report));
    }

    /// Takes an object as it was created. Unless it is pending, it is a restored copy.
    pub(super) fn note_creation(&self, object: &Object) {
        let Some(report) = self.on_unexpected.get() else { return };
        let is_pending = object.labelled_status().is_some_and(|status| status.is_pending());
        let uid = object.metadata.uid.as_deref().unwrap_or_default();
        if is_pending && !self.admissions().iter().any(|it| it.is(Intent::Deploy, uid)) {
            report(object);
        }
    }

    /// The first claim counts: the API server makes up the UID, so nobody can name it earlier.
    pub(super) fn of(&self, uid: &str, record: &Record) -> Option<String> {
        let admissions = self.admissions();
        let admission = admissions.iter().find(|it| it.is(Intent::Deploy, uid))?;
        record.is_new_at(admission.at).then(|| admission.user.clone())
    }

    /// The last claim counts: the UID is known beforehand, and an earlier attempt may have failed.
    pub(super) fn uninstaller_of(&self, uid: &str, record: &Record) -> Option<String> {
        if record.status != Status::Uninstalling {
            return None;
        }
        let admissions = self.admissions();
        let admission = admissions.iter().rfind(|it| it.is(Intent::Uninstall, uid))?;
        let age = Timestamp::now().duration_since(admission.at);
        (age < UNINSTALL_ARRIVES_WITHIN).then(|| admission.user.clone())
    }
}

impl Admission {
    fn is(&self, intent: Intent, uid: &str) -> bool {
        self.intent == intent && self.uid == uid
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(status: &str, at: Timestamp) -> Record {
        let info = serde_json::json!({"first_deployed": at, "last_deployed": at, "status": status});
        let chart = serde_json::json!({"metadata": {"name": "app", "version": "1.0.0"}});
        let json = serde_json::json!({"name": "app", "namespace": "prod", "version": 1, "info": info, "chart": chart});
        Record::parse(json.to_string().as_bytes()).unwrap()
    }

    fn written(at: Timestamp) -> Record {
        record("pending-install", at)
    }

    #[test]
    fn the_first_claim_counts_until_it_is_withdrawn_or_crowded_out() {
        let (actors, record) = (Actors::default(), written(Timestamp::now()));
        for (uid, user) in [("a", "pipeline"), ("a", "impostor"), ("b", "operator")] {
            actors.expect(Intent::Deploy, uid, user);
        }
        actors.withdraw("b");
        assert_eq!(
            [actors.of("a", &record), actors.of("b", &record)],
            [Some("pipeline".into()), None]
        );

        (0..MOST_KEPT).for_each(|uid| actors.expect(Intent::Deploy, &uid.to_string(), "pipeline"));
        assert_eq!((actors.of("a", &record), actors.admissions().len()), (None, MOST_KEPT));
    }

    #[test]
    fn the_last_to_ask_for_an_uninstall_did_it_and_is_not_the_deployer() {
        let (actors, pending) = (Actors::default(), written(Timestamp::now()));
        actors.expect(Intent::Uninstall, "a", "stopped");
        actors.expect(Intent::Uninstall, "a", "operator");
        let uninstalling = record("uninstalling", Timestamp::now());
        assert_eq!(actors.uninstaller_of("a", &uninstalling), Some("operator".into()));
        assert_eq!((actors.uninstaller_of("a", &pending), actors.of("a", &pending)), (None, None));
    }

    #[test]
    fn whoever_restores_a_revision_did_not_deploy_it() {
        let actors = Actors::default();
        actors.expect(Intent::Deploy, "a", "backup");
        assert_eq!(
            actors.of("a", &written(Timestamp::now() - jiff::SignedDuration::from_hours(2))),
            None
        );
    }
}
