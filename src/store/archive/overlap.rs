//! From where on a logbook's history of a release is copied over the archive's.
//!
//! A revision that only the archive has is never replaced. Both normally give a revision the same
//! numbers. They differ by an offset where the logbook has counted from the start again: a name has
//! come back after retention removed all of its release, or format 2 renumbered the release.

use std::collections::{HashMap, HashSet};

/// A revision, as either database places it.
#[derive(sqlx::FromRow)]
pub struct Placed {
    pub id: String,
    pub position: i64,
    pub installation: i64,
    pub first_deployed: String,
    pub was_deployed: bool,
}

/// Selects those of release `$1` from position `$2` on, in their order.
pub const PLACED: &str = "SELECT id, position, installation, first_deployed, was_deployed
                          FROM revision WHERE release = $1 AND position >= $2 ORDER BY position";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overlap {
    /// The first of the logbook's positions that is copied.
    pub from: i64,
    /// Whether the archive has the revision just before that one.
    pub is_continuous: bool,
    /// What to add to the logbook's numbers.
    pub position_offset: i64,
    pub installation_offset: i64,
}

impl Overlap {
    /// Given the end of each history, from a revision on that both are hoped to have.
    pub fn of_ends(archived: &[Placed], local: &[Placed]) -> Option<Self> {
        let kept: HashSet<_> = local.iter().map(|it| &it.id).collect();
        let (first, own) = archived.first().zip(local.first())?;
        let is_shared = first.id == own.id && archived.iter().all(|it| kept.contains(&it.id));
        is_shared.then(|| Self::after(first, own))
    }

    /// Given both histories whole.
    pub fn of(archived: &[Placed], local: &[Placed]) -> Self {
        let kept: HashSet<_> = local.iter().map(|it| &it.id).collect();
        let Some(last_own) = archived.iter().rfind(|it| !kept.contains(&it.id)) else {
            return Self::default();
        };
        let by_id: HashMap<_, _> = archived.iter().map(|it| (&it.id, it)).collect();
        let shared = || local.iter().filter_map(|own| Some((*by_id.get(&own.id)?, own)));

        // What each revision changed is known again after one that was deployed.
        let later = || shared().filter(|(it, _)| it.position > last_own.position);
        if let Some((it, own)) = later().find(|(it, _)| it.was_deployed).or(later().next_back()) {
            return Self::after(it, own);
        }

        let last_shared = shared().next_back().map(|(_, own)| own.position);
        let Some(next) = local.iter().find(|it| Some(it.position) > last_shared) else {
            let from = last_shared.map_or(0, |last| last + 1);
            return Self { from, position_offset: last_own.position + 1 - from, ..Self::default() };
        };
        let installation = match archived.iter().find(|it| it.first_deployed == next.first_deployed)
        {
            Some(sibling) => sibling.installation,
            None => archived.iter().map(|it| it.installation + 1).fold(next.installation, i64::max),
        };
        Self {
            from: next.position,
            is_continuous: false,
            position_offset: (last_own.position + 1 - next.position).max(0),
            installation_offset: installation - next.installation,
        }
    }

    fn after(archived: &Placed, own: &Placed) -> Self {
        Self {
            from: own.position + 1,
            is_continuous: true,
            position_offset: archived.position - own.position,
            installation_offset: archived.installation - own.installation,
        }
    }

    /// The same position as `from`, in the archive.
    pub fn archived_from(self) -> i64 {
        self.from + self.position_offset
    }
}
