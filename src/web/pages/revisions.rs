//! A release's revisions as all of its pages name and offer them, with the breaks between them.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use axum::http::StatusCode;
use itertools::Itertools;
use jiff::Timestamp;

use super::Frame;
use super::address::ReleaseAddress;
use super::link::Link;
use super::mistake::{Mistake, Offer};
use crate::logbook::{
    Finding, FindingRefs, Findings, FullHistory, Headlines, History, Release, Revision, RevisionRef,
};
use crate::web::{Problem, Site};

/// How many of the latest revisions are offered in place of one that is not on record.
const REVISIONS_OFFERED: usize = 10;

pub struct Revisions {
    pub address: ReleaseAddress,
    pub release: Release,
    /// Oldest first.
    pub all: Vec<Revision>,
    /// An index into `all`.
    latest: usize,
    pub running: Option<Revision>,
    /// By id.
    names: HashMap<String, String>,
}

/// What lies between two revisions, or after the last, where one did not simply follow the other.
#[derive(Clone, Copy, PartialEq)]
pub enum Break {
    Missing {
        first: u32,
        last: u32,
    },
    Reinstalled {
        installation: u32,
    },
    /// Helm's Secrets were restored or deleted, so that it counted on from an earlier number.
    WentBack,
    Uninstalled {
        at: Timestamp,
    },
}

/// A row of the list, a column of the plot or an option of a box.
#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Revision(&'a Revision),
    Break(Break),
}

impl fmt::Display for Break {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Missing { first, last } if first == last => {
                write!(f, "Revision {first} is not on record")
            }
            Self::Missing { first, last } => {
                write!(f, "Revisions {first}–{last} are not on record")
            }
            Self::Reinstalled { installation } => {
                write!(f, "Uninstalled, and reinstalled as installation {installation}")
            }
            Self::WentBack => f.write_str("Helm's history went back to an earlier state"),
            Self::Uninstalled { .. } => f.write_str("Uninstalled"),
        }
    }
}

impl Revisions {
    pub async fn load(site: &Site, address: &ReleaseAddress) -> Result<Self, Problem> {
        let history = History { selector: address.selector(), release: address.release.clone() };
        let (release, revisions, running) = site.ask(&FullHistory(history)).await?;
        // Retention may have removed the release while the question was answered.
        let latest = revisions.iter().position(|revision| revision.id == release.revision_id);
        let gone = || Problem::new(StatusCode::NOT_FOUND, "the release is no longer on record");
        Ok(Self {
            latest: latest.ok_or_else(gone)?,
            address: ReleaseAddress::of(&release),
            release,
            names: names(&revisions),
            all: revisions,
            running,
        })
    }

    pub fn with_id(&self, id: &str) -> Option<&Revision> {
        self.all.iter().find(|revision| revision.id == id)
    }

    /// The one that Helm would use now.
    pub fn latest(&self) -> &Revision {
        &self.all[self.latest]
    }

    /// In any state, worst first.
    pub async fn findings(&self, site: &Site) -> Result<Vec<Finding>, Problem> {
        let (selector, release) = (self.address.selector(), Some(self.address.release.clone()));
        let all =
            site.ask(&FindingRefs(&Findings { selector, release, ..Findings::default() })).await?;
        site.ask(&Headlines(&all)).await
    }

    pub fn is_running(&self, revision: &Revision) -> bool {
        self.running.as_ref().is_some_and(|running| running.id == revision.id)
    }

    pub fn baseline_of(&self, revision: &Revision) -> Option<&Revision> {
        self.with_id(revision.baseline_id.as_deref()?)
    }

    /// The one on record that was written before it, whatever became of that.
    pub fn before(&self, revision: &Revision) -> Option<&Revision> {
        self.all[..self.all.partition_point(|other| other.position < revision.position)].last()
    }

    /// The words that follow "Revision". No two revisions have the same.
    pub fn name(&self, id: &str) -> &str {
        self.names.get(id).map_or("", String::as_str)
    }

    /// Of a revision against its baseline, or to its values where nothing is known of its past.
    pub fn link_to(&self, revision: &Revision) -> Link {
        if self.has_diff(revision) {
            self.address.diff(&revision.id)
        } else {
            self.address.values(&revision.id)
        }
    }

    pub fn has_diff(&self, revision: &Revision) -> bool {
        revision.has_known_past || self.before(revision).is_some()
    }

    /// `all[range]` and the breaks among them, oldest first.
    pub fn entries(&self, range: Range<usize>) -> Vec<Entry<'_>> {
        let mut entries = Vec::new();
        for index in range.clone() {
            entries.extend(self.breaks_before(index).map(Entry::Break));
            entries.push(Entry::Revision(&self.all[index]));
        }
        let end = self.release.uninstalled_at.filter(|_| range.end == self.all.len());
        entries.extend(end.map(|at| Entry::Break(Break::Uninstalled { at })));
        entries
    }

    fn breaks_before(&self, index: usize) -> impl Iterator<Item = Break> {
        let revision = &self.all[index];
        let (earlier, installation) = (&self.all[..index], revision.installation);
        let turn = earlier.last().and_then(|before| {
            if before.installation == installation && before.revision < revision.revision {
                None
            } else if earlier.iter().any(|other| other.installation == installation) {
                Some(Break::WentBack)
            } else {
                Some(Break::Reinstalled { installation })
            }
        });
        let last = revision.revision.saturating_sub(1);
        let missing = revision.missing_from.map(|first| Break::Missing { first, last });
        turn.into_iter().chain(missing)
    }

    /// The revision that a `parameter` of the address names, if it is filled.
    pub fn named_by(&self, frame: &Frame, parameter: &'static str) -> Option<&Revision> {
        let text = frame.here.filled(parameter)?;
        let found = text.parse().map(|wanted| match wanted {
            RevisionRef::Id(id) => self.with_id(&id),
            RevisionRef::Number(number) => {
                self.all.iter().filter(|it| it.revision == number).max_by_key(|it| it.in_cluster)
            }
        });
        let (status, message) = match found {
            Ok(Some(revision)) => return Some(revision),
            Ok(None) => (
                StatusCode::NOT_FOUND,
                format!("Revision {text} of this release is not on record."),
            ),
            Err(_) => (
                StatusCode::BAD_REQUEST,
                format!("“{text}” is neither the number nor the id of a revision."),
            ),
        };
        let offer = |it: &Revision| {
            Offer::parameter(format!("Revision {}", self.name(&it.id)), parameter, &it.id)
        };
        let offers = self.all.iter().rev().take(REVISIONS_OFFERED).map(offer);
        frame.fail(Mistake::new(status, message).offering(offers));
        None
    }

    /// They stay with the revision that is `viewed`, so that each has a lasting address.
    pub fn tabs(&self, viewed: &str) -> [(&'static str, Link); 6] {
        let viewed = self.with_id(viewed).unwrap_or(self.latest());
        [
            ("History", self.address.link()),
            ("Diff", self.address.diff(&viewed.id)),
            ("Values", self.address.values(&viewed.id)),
            ("Findings", self.address.narrow("/findings").with("state", "all")),
            ("Changes", self.address.narrow("/changes")),
            ("Drift", Link::local("/drift").with("release", &self.address.release)),
        ]
    }
}

fn names(revisions: &[Revision]) -> HashMap<String, String> {
    let uses = revisions.iter().counts_by(|revision| (revision.installation, revision.revision));
    let was_reinstalled = revisions.iter().any(|it| it.installation != revisions[0].installation);
    let name = |revision: &Revision| {
        let mut name = revision.revision.to_string();
        if was_reinstalled {
            name += &format!(" of installation {}", revision.installation);
        }
        if uses[&(revision.installation, revision.revision)] > 1 {
            name += &format!(" ({} UTC)", revision.deployed_at.strftime("%Y-%m-%d %H:%M:%S"));
        }
        (revision.id.clone(), name)
    };
    revisions.iter().map(name).collect()
}
