//! The order in which a release's revisions were written.
//!
//! Their times come from each client's own clock, so within an installation the numbers lead. But
//! numbers start again from a lower one when someone deletes a stuck Secret or restores a backup,
//! and installations can take turns. Only time tells those apart, so a revision that the cluster
//! shows to be the newest gets a time that says so.

use std::collections::{BTreeMap, HashSet};
use std::ops::Deref;

use jiff::{SignedDuration, Timestamp};

use super::Facts;

const INSTANT: SignedDuration = SignedDuration::from_nanos(1);

/// Gives `written_at` to each new revision in the cluster that came after all the known ones.
pub fn date_arrivals(revisions: &mut [Facts]) {
    let (known, mut arrivals): (Vec<_>, Vec<_>) =
        revisions.iter_mut().partition(|facts| facts.position.is_some());
    let known: Vec<&Facts> = known.into_iter().map(|facts| &*facts).collect();
    let past = KnownRevisions::of(&known);
    arrivals.retain(|facts| facts.was_seen_in_cluster && !past.has_later_than(facts));
    sort(&mut arrivals);
    if arrivals.iter().all(|facts| facts.is_in_cluster()) {
        arrivals.sort_by_key(|facts| facts.number);
    }

    let mut last = known.into_iter().max_by_key(|facts| (facts.time(), facts.position));
    for facts in arrivals {
        facts.written_at = Some(time_after(last, facts));
        last = Some(facts);
    }
}

/// `facts`, with a date that comes after all of `others`.
pub fn dated_last(facts: Facts, others: &[Facts], now: Timestamp) -> Facts {
    let latest = others.iter().map(|it| it.time() + INSTANT).fold(now, Timestamp::max);
    Facts { written_at: Some(latest), ..facts }
}

/// The client's own timestamp, unless that is after the revision was recorded, or before `last`.
fn time_after(last: Option<&Facts>, facts: &Facts) -> Timestamp {
    let claimed = facts.deployed_at.min(facts.recorded_at);
    let Some(last) = last else { return claimed };
    let counts_on = facts.first_deployed == last.first_deployed && facts.number > last.number;
    let earliest = if counts_on { last.time() } else { last.time() + INSTANT };
    if claimed < earliest && facts.was_seen_pending() {
        facts.recorded_at.max(earliest)
    } else {
        claimed.max(earliest)
    }
}

/// What tells an old revision that a backup brings from one that Helm has just written.
struct KnownRevisions {
    highest_in_cluster: Option<u32>,
    /// By installation and number, when each was written by its own clock.
    times: BTreeMap<(Timestamp, u32), Timestamp>,
}

impl KnownRevisions {
    fn of(known: &[&Facts]) -> Self {
        let in_cluster = known.iter().filter(|facts| facts.is_in_cluster());
        let times = known.iter().map(|it| ((it.first_deployed, it.number), it.deployed_at));
        Self { highest_in_cluster: in_cluster.map(|it| it.number).max(), times: times.collect() }
    }

    fn has_later_than(&self, arrival: &Facts) -> bool {
        let Facts { first_deployed, number, deployed_at, .. } = *arrival;
        let next = self.times.range((first_deployed, number)..=(first_deployed, u32::MAX)).next();
        let fills_gap = next.is_some_and(|((_, next), time)| *next > number && *time > deployed_at);
        // Helm always writes the highest number.
        self.highest_in_cluster > Some(number) || (fills_gap && !arrival.was_seen_pending())
    }
}

pub fn sort(revisions: &mut Vec<impl Deref<Target = Facts>>) {
    let all: Vec<&Facts> = revisions.iter().map(Deref::deref).collect();
    let mut indices: Vec<_> = (0..all.len()).collect();
    indices.sort_by_key(|&index| (all[index].first_deployed, all[index].time(), all[index].number));

    let mut keys = vec![Default::default(); all.len()];
    let is_of_one_installation =
        |a: &usize, b: &usize| all[*a].first_deployed == all[*b].first_deployed;
    for installation in indices.chunk_by(is_of_one_installation) {
        let mut latest = Timestamp::MAX;
        for (rank, index) in by_branch(installation, &all).into_iter().enumerate().rev() {
            // A clock that is ahead must not take a revision past its successors.
            latest = latest.min(all[index].time());
            keys[index] = (latest, all[index].first_deployed, rank);
        }
    }
    let mut keyed: Vec<_> = keys.into_iter().zip(revisions.drain(..)).collect();
    keyed.sort_by_key(|(key, _)| *key);
    revisions.extend(keyed.into_iter().map(|(_, revision)| revision));
}

/// Orders one installation's revisions, given by time. Each time that the numbers start again, a
/// branch begins, and all of it comes after what was written before.
fn by_branch(installation: &[usize], all: &[&Facts]) -> Vec<usize> {
    let mut numbers = HashSet::new();
    let mut highest_dated = 0;
    // The first number and the rank of each branch that no later one has undercut.
    let mut branches: Vec<(u32, usize)> = Vec::new();
    let mut keyed = Vec::new();
    for (rank, &index) in (1..).zip(installation) {
        let Facts { number, written_at, .. } = *all[index];
        let goes_back = written_at.is_some() && number < highest_dated;
        if !numbers.insert(number) || goes_back {
            branches.truncate(branches.partition_point(|(first, _)| *first < number));
            branches.push((number, rank));
        }
        if written_at.is_some() {
            highest_dated = number;
        }
        let below = branches.partition_point(|(first, _)| *first <= number);
        let branch = branches[..below].last().map(|(_, rank)| *rank);
        keyed.push((branch, number, rank, index));
    }
    keyed.sort_unstable();
    keyed.into_iter().map(|(.., index)| index).collect()
}

/// Whether `next` is sure to sort after `last`, whatever came before that.
pub fn follows(next: &Facts, last: &Facts) -> bool {
    if next.first_deployed == last.first_deployed {
        next.number >= last.number && next.time() >= last.time()
    } else {
        next.first_deployed > last.time() && next.time() > last.time()
    }
}
