//! A release's revisions as all of its pages name and offer them, with the breaks between them.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use askama::Template;
use askama::filters::HtmlSafe;
use axum::http::StatusCode;
use jiff::Timestamp;

use super::address::ReleaseAddress;
use super::link::Link;
use super::mistake::{Mistake, Offer};
use super::show;
use crate::logbook::{FullHistory, OneRevision, Release, ReleaseHistory, Revision};
use crate::release::Status;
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
    running_id: Option<String>,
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
        let ReleaseHistory { release, revisions, running_id } =
            site.ask(&FullHistory(&address.history())).await?;
        // Retention may have removed the release while the question was answered.
        let latest = revisions.iter().position(|revision| revision.id == release.revision_id);
        let gone = || Problem::new(StatusCode::NOT_FOUND, "the release is no longer on record");
        Ok(Self {
            latest: latest.ok_or_else(gone)?,
            address: ReleaseAddress::of(&release),
            release,
            names: names(&revisions),
            all: revisions,
            running_id,
        })
    }

    pub fn with_id(&self, id: &str) -> Option<&Revision> {
        self.all.iter().find(|revision| revision.id == id)
    }

    /// The one that Helm would use now.
    pub fn latest(&self) -> &Revision {
        &self.all[self.latest]
    }

    pub fn running(&self) -> Option<&Revision> {
        self.with_id(self.running_id.as_deref()?)
    }

    pub fn is_running(&self, revision: &Revision) -> bool {
        self.running_id.as_ref() == Some(&revision.id)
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
    pub async fn named_by(
        &self,
        site: &Site,
        here: &Link,
        parameter: &'static str,
    ) -> Result<Option<&Revision>, Mistake> {
        let Some(text) = here.filled(parameter) else { return Ok(None) };
        let mistake = |status, message| {
            let offer = |revision: &Revision| {
                let label = format!("Revision {}", self.name(&revision.id));
                Offer::parameter(label, parameter, &revision.id)
            };
            let latest = self.all.iter().rev().take(REVISIONS_OFFERED);
            Mistake::new(status, message).offering(latest.map(offer))
        };
        let Ok(wanted) = text.parse() else {
            let message = format!("“{text}” is neither the number nor the id of a revision.");
            return Err(mistake(StatusCode::BAD_REQUEST, message));
        };
        match site.ask(&OneRevision(&self.address.history(), wanted)).await {
            Ok(revision) => Ok(self.with_id(&revision.id)),
            Err(problem) if problem.status == StatusCode::NOT_FOUND => {
                let message = format!("Revision {text} of this release is not on record.");
                Err(mistake(problem.status, message))
            }
            Err(problem) => Err(problem.into()),
        }
    }

    /// The tabs stay with the revision that is `viewed`, so that each has a lasting address.
    pub fn heading(&self, current: &'static str, viewed: &str) -> Heading<'_> {
        let viewed = self.with_id(viewed).unwrap_or(self.latest());
        let tabs = [
            ("History", self.address.link()),
            ("Diff", self.address.diff(&viewed.id)),
            ("Values", self.address.values(&viewed.id)),
            ("Findings", self.address.narrow("/findings").with("state", "all")),
            ("Changes", self.address.narrow("/changes")),
            ("Drift", Link::local("/drift").with("release", &self.address.release)),
        ];
        Heading { release: &self.release, address: &self.address, tabs, current }
    }

    pub fn options<'a>(&'a self, chosen: &'a str) -> Options<'a> {
        Options { revisions: self, chosen }
    }
}

fn names(revisions: &[Revision]) -> HashMap<String, String> {
    let mut uses = HashMap::<_, usize>::new();
    for revision in revisions {
        *uses.entry((revision.installation, revision.revision)).or_default() += 1;
    }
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

/// The top of a release's pages.
#[derive(Template)]
#[template(path = "heading.html")]
pub struct Heading<'a> {
    release: &'a Release,
    address: &'a ReleaseAddress,
    tabs: [(&'static str, Link); 6],
    current: &'static str,
}

impl Heading<'_> {
    /// With a page's own address for its tab, where that says more than the revision.
    pub fn at(mut self, address: &Link) -> Self {
        for (_, link) in self.tabs.iter_mut().filter(|(name, _)| *name == self.current) {
            *link = address.clone();
        }
        self
    }
}

/// The options of a `<select>`, latest first.
#[derive(Template)]
#[template(path = "revision_options.html")]
pub struct Options<'a> {
    revisions: &'a Revisions,
    chosen: &'a str,
}

impl HtmlSafe for Heading<'_> {}
impl HtmlSafe for Options<'_> {}
