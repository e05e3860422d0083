//! The way back for a release that has lost values.
//!
//! A [`Situation`] is all that bears on it: the revisions, the losses, what Helm still has and who
//! writes the release. Whatever gives advice builds one and asks for its [`Plan`]. Nothing here
//! reads a database or a cluster.

mod claims;
mod commands;
mod controllers;
mod plan;
#[cfg(test)]
mod tests;

pub use claims::{deleted_claims, terminating_claim};
pub use commands::{Address, ClientSetup, Deployment, LogbookLocation};
pub use controllers::{Handover, Switch, way_through_the_guard};
pub use plan::{Edit, Plan, Route};

use crate::audit::{ControllerKind, Detail, Kind, Verdict};
use crate::release::Driver;

#[derive(Default)]
pub struct Situation {
    /// Oldest first. A revision's index here is its position.
    pub timeline: Vec<PastRevision>,
    pub losses: Vec<Loss>,
}

/// One revision.
#[derive(Clone)]
pub struct PastRevision {
    pub id: String,
    pub number: u32,
    pub installation: u32,
    pub was_deployed: bool,
    pub in_cluster: bool,
    pub driver: Driver,
    pub controller: Option<ControllerKind>,
    pub chart_version: String,
    pub app_version: String,
}

/// A finding that paged, or that someone has asked to undo.
pub struct Loss {
    pub id: String,
    pub kind: Kind,
    pub position: usize,
    /// The position of the revision that ended it.
    pub ended_at: Option<usize>,
    /// False for one that does not page, and is undone only because someone asked.
    pub is_critical: bool,
    pub detail: Detail,
}

impl Situation {
    /// Adds a revision that Helm has, or is about to write, with what it opened and resolved.
    pub fn follow(&mut self, verdict: &Verdict, driver: Driver) {
        let (position, revision) = (self.timeline.len(), &verdict.revision);
        for loss in self.losses.iter_mut().filter(|loss| verdict.resolved.contains(&loss.id)) {
            loss.ended_at = Some(position);
        }
        for finding in verdict.findings.iter().filter(|finding| finding.pages()) {
            let (id, kind, detail) = (finding.id.clone(), finding.kind, finding.detail.clone());
            self.losses.push(Loss {
                id,
                kind,
                position,
                ended_at: None,
                is_critical: true,
                detail,
            });
        }
        self.timeline.push(PastRevision {
            id: revision.entry.id.clone(),
            number: revision.record.revision,
            installation: revision.entry.installation,
            was_deployed: revision.entry.was_deployed,
            in_cluster: true,
            driver,
            controller: revision.entry.controller.as_ref().map(|controller| controller.kind),
            chart_version: revision.record.chart.metadata.version.clone(),
            app_version: revision.record.chart.metadata.app_version.clone(),
        });
    }

    /// The position of the revision to go back to: the latest deployed one before all open losses
    /// that had no critical loss itself.
    ///
    /// If retention has removed that, it is the latest deployed one before the open losses. A loss
    /// that its controller has rolled back does not move the target.
    pub fn target(&self) -> Option<usize> {
        let first_loss = self
            .open()
            .map(|loss| match loss.detail.is_remediated() {
                true => self.timeline.len(),
                false => loss.position,
            })
            .min()?;
        let deployed =
            || (0..first_loss).rev().filter(|&position| self.timeline[position].was_deployed);
        deployed()
            .find(|&position| self.losses_during(position).next().is_none())
            .or_else(|| deployed().next())
    }

    /// The position of the revision that was last deployed.
    pub fn running(&self) -> Option<usize> {
        self.timeline.iter().rposition(|entry| entry.was_deployed)
    }

    pub fn open(&self) -> impl Iterator<Item = &Loss> {
        self.losses.iter().filter(|loss| loss.ended_at.is_none())
    }

    fn losses_during(&self, position: usize) -> impl Iterator<Item = &Loss> {
        let lasts = move |loss: &&Loss| {
            loss.position <= position && loss.ended_at.is_none_or(|end| position < end)
        };
        self.losses
            .iter()
            .filter(|loss| loss.is_critical && !loss.detail.is_remediated())
            .filter(lasts)
    }
}
