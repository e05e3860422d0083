//! Where a release's history in its cluster joins the longer one in the archive.
//!
//! Once its retention has removed revisions, a logbook counts from 0 again, and no longer knows what
//! the first that is left changed. The archive then keeps what it has up to there, and shifts the
//! numbers of what follows.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, PartialEq, Debug, Serialize, Deserialize)]
pub struct Seam {
    pub positions: Join,
    pub deployments: Join,
    pub events: Join,
    /// What to add to the number of an installation.
    pub installations: i64,
}

#[derive(Clone, Copy, Default, PartialEq, Debug, Serialize, Deserialize)]
pub struct Join {
    /// The first of the logbook's numbers that is published.
    pub first: i64,
    /// What to add to them.
    pub shift: i64,
}

/// A revision, a deployment or an event. Either database has them in these terms.
#[derive(sqlx::FromRow)]
pub struct Numbered {
    pub series: String,
    pub number: i64,
    pub revision: String,
    /// Tells apart several of one revision.
    pub kind: String,
    pub installation: i64,
    pub was_deployed: bool,
}

pub const NUMBERED: &str = "
    SELECT 'positions' AS series, position AS number, id AS revision, '' AS kind, installation,
           was_deployed FROM revision WHERE release = $1
    UNION ALL
    SELECT 'deployments', d.ordinal, r.id, CASE WHEN d.is_restore THEN 'restore' ELSE '' END,
           r.installation, r.was_deployed
    FROM deployment d JOIN revision r ON r.pk = d.revision WHERE d.release = $1
    UNION ALL
    SELECT 'events', e.ordinal, r.id, CASE WHEN e.kind IN ('uninstall', 'restore') THEN e.kind ELSE '' END,
           r.installation, r.was_deployed
    FROM event e JOIN revision r ON r.pk = e.revision WHERE e.release = $1 AND e.ordinal IS NOT NULL
    ORDER BY 1, 2";

impl Seam {
    pub fn between(archived: &[Numbered], local: &[Numbered]) -> Self {
        let kept: HashSet<_> = local.iter().map(|it| it.revision.as_str()).collect();
        let series = |name| Series::new(name, archived, local, &kept);
        let Some(revisions) = series("positions") else { return Self::default() };
        let join = |name| series(name).map(|series| series.join()).unwrap_or_default();

        // What each revision changed is known again after the first that was deployed.
        let mut positions = revisions.join();
        let deployed = revisions.shared.iter().find(|it| it.was_deployed);
        if let Some(last) = deployed.or(revisions.shared.last()) {
            positions.first = last.number + 1 - positions.shift;
        }
        let installations = match revisions.anchor() {
            Some((archived, local)) => archived.installation - local.installation,
            None => {
                let next = revisions.local.iter().find(|it| it.number >= positions.first);
                next.map_or(0, |next| (revisions.last.installation + 1 - next.installation).max(0))
            }
        };
        Self { positions, deployments: join("deployments"), events: join("events"), installations }
    }
}

/// A series of which the archive has some that the logbook has removed.
struct Series<'a> {
    archived: HashSet<&'a str>,
    /// The last that only the archive has, and those after it.
    last: &'a Numbered,
    shared: Vec<&'a Numbered>,
    local: Vec<&'a Numbered>,
}

impl<'a> Series<'a> {
    fn new(
        name: &str,
        archived: &'a [Numbered],
        local: &'a [Numbered],
        kept: &HashSet<&str>,
    ) -> Option<Self> {
        let [mut series, local] = [archived, local]
            .map(|all| all.iter().filter(|it| it.series == name).collect::<Vec<_>>());
        let last = series.iter().rposition(|it| !kept.contains(it.revision.as_str()))?;
        let archived = series.iter().map(|it| it.revision.as_str()).collect();
        Some(Self { archived, last: series[last], shared: series.split_off(last + 1), local })
    }

    /// The first that both have after that, as each numbers it.
    fn anchor(&self) -> Option<(&Numbered, &Numbered)> {
        self.shared.iter().find_map(|&shared| {
            let is_same =
                |it: &&&Numbered| it.revision == shared.revision && it.kind == shared.kind;
            Some((shared, *self.local.iter().find(is_same)?))
        })
    }

    fn join(&self) -> Join {
        if let Some((archived, local)) = self.anchor() {
            return Join { first: local.number, shift: archived.number - local.number };
        }
        let known = self.local.iter().rfind(|it| self.archived.contains(it.revision.as_str()));
        let first = known.map_or(0, |known| known.number + 1);
        Join { first, shift: self.shared.last().unwrap_or(&self.last).number + 1 - first }
    }
}

impl Join {
    /// The first to publish of those that have changed `from` a number on: in the logbook, and in
    /// the archive.
    pub fn start(self, from: i64) -> (i64, i64) {
        let first = from.max(self.first);
        (first, first + self.shift)
    }
}
