//! Which release to review next.
//!
//! A change that a watch has brought is *urgent*: somebody may have to be paged. All else is the
//! backlog of a list or of new rules, which never holds up an urgent review.

use std::collections::{BTreeSet, HashMap, VecDeque};

use super::lists::Lists;
use crate::release::Scope;
use crate::store::StaleRelease;

/// Enough that the workers are not idle while others are committed.
const BACKLOG_AT_ONCE: usize = 24;
const URGENT_AT_ONCE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Priority {
    Urgent,
    Backlog,
}

#[derive(Clone)]
pub struct Job {
    pub release: StaleRelease,
    pub priority: Priority,
    /// The round in which it became stale.
    since: u64,
}

#[derive(Default)]
pub struct Schedule {
    /// By the release's key, as are the others.
    waiting: HashMap<i64, Job>,
    running: HashMap<i64, Job>,
    /// Those of the waiting that a list has yet to finish, and those that may start.
    half_read: BTreeSet<i64>,
    urgent: VecDeque<i64>,
    backlog: VecDeque<i64>,
}

impl Schedule {
    /// A release has changed in this round.
    pub fn add(&mut self, release: StaleRelease, priority: Priority, round: u64) {
        let pk = release.pk;
        let earlier = self.waiting.get(&pk).or(self.running.get(&pk));
        let since = earlier.map_or(round, |earlier| earlier.since.min(round));
        self.waiting.insert(pk, Job { release, priority, since });
        self.half_read.insert(pk);
    }

    /// The reviews that are to start now.
    pub fn start(&mut self, lists: &Lists) -> Vec<Job> {
        let is_ready = |pk: &i64| {
            !self.running.contains_key(pk) && lists.has_all_of(&self.waiting[pk].release)
        };
        for pk in self.half_read.extract_if(.., is_ready) {
            match self.waiting[&pk].priority {
                Priority::Urgent => self.urgent.push_back(pk),
                Priority::Backlog => self.backlog.push_back(pk),
            }
        }

        let mut started = Vec::new();
        let lanes = [
            (Priority::Urgent, &mut self.urgent, URGENT_AT_ONCE),
            (Priority::Backlog, &mut self.backlog, BACKLOG_AT_ONCE),
        ];
        for (priority, lane, most) in lanes {
            let mut running = self.running.values().filter(|job| job.priority == priority).count();
            while running < most
                && let Some(pk) = lane.pop_front()
            {
                // One that changed again while it stood here has been lined up anew.
                let is_outdated = self.half_read.contains(&pk);
                if !is_outdated && let Some(job) = self.waiting.remove(&pk) {
                    self.running.insert(pk, job.clone());
                    started.push(job);
                    running += 1;
                }
            }
        }
        started
    }

    pub fn finish(&mut self, release: i64) {
        self.running.remove(&release);
    }

    pub fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
            || self.running.values().any(|job| job.priority == Priority::Backlog)
    }

    /// Whether all that changed in `scope` up to this round has been reviewed.
    pub fn has_caught_up(&self, scope: &Scope, round: u64) -> bool {
        let mut jobs = self.running.values().chain(self.waiting.values());
        !jobs.any(|job| job.since <= round && job.release.is_in(scope))
    }
}
