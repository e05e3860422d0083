//! Where a timeline begins once retention has removed the start of a history.

use jiff::Timestamp;

use super::{Facts, RevisionPk};
use crate::release::Status;

/// The oldest deployed revision that a review still reads. A timeline continues from it, with the
/// positions that it had before retention.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Horizon {
    pub revision: RevisionPk,
    pub position: i64,
    pub installation: u32,
    /// How many installations there had been by then.
    pub installations: u32,
    /// The ordinal and the start of its deployment.
    pub deployment: i64,
    pub since: Timestamp,
    /// The ordinal of the first event after its writing.
    pub next_event: i64,
}

/// What a timeline must know of the history that retention has removed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Retired {
    pub horizon: Option<Horizon>,
    /// Whether Helm still has any of it. The release is then not uninstalled.
    pub is_in_cluster: bool,
}

/// Whether `facts` was written before the revision at the `horizon`, wherever it stands now.
pub(super) fn predates(facts: &Facts, horizon: &Facts) -> bool {
    let place = |it: &Facts| (it.first_deployed, it.number);
    place(facts) < place(horizon) && facts.deployed_at < horizon.deployed_at
}

/// Whether `facts` lies before the `horizon`, where no timeline goes any more.
fn is_behind(facts: &Facts, horizon: &Facts) -> bool {
    match facts.position {
        Some(_) => facts.position < horizon.position,
        None => predates(facts, horizon) && !facts.was_seen_pending(),
    }
}

/// Takes out the arrivals that belong before the `horizon`, and returns the one revision from
/// there that Helm has gone back to, if any. What the release was like then is no longer known, so
/// that revision gets a new place at the end, as a rollback would.
pub(super) fn take_older(revisions: &mut Vec<Facts>, horizon: &Facts) -> Option<Facts> {
    let may_run = |it: &&Facts| match is_behind(it, horizon) {
        true => it.status == Status::Deployed,
        false => it.was_deployed(),
    };
    let in_cluster = revisions.iter().filter(|it| it.is_in_cluster());
    let running = in_cluster.filter(may_run).max_by_key(|it| it.number);
    let returned = running.filter(|it| is_behind(it, horizon)).cloned();
    revisions.retain(|it| {
        let is_returned = returned.as_ref().is_some_and(|returned| returned.pk == it.pk);
        !is_returned && (it.position.is_some() || !is_behind(it, horizon))
    });
    returned.map(|facts| Facts { position: None, ..facts })
}
