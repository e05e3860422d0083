//! The order of a release's revisions.
//!
//! Times come from each client's own clock, so numbers lead. But numbers repeat, when someone
//! deletes a stuck Secret or restores a backup, and then all that was written after the repeat
//! comes after all that was written before it.

use jiff::Timestamp;

use crate::release::Record;

/// Sorts as the order does where no number repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub first_deployed: Timestamp,
    pub number: u32,
    pub deployed_at: Timestamp,
}

impl Mark {
    pub fn of(record: &Record) -> Self {
        Self {
            first_deployed: record.first_deployed,
            number: record.revision,
            deployed_at: record.last_deployed,
        }
    }

    /// Whether this is sure to come after `last`, whatever came before that.
    pub fn follows(self, last: Self) -> bool {
        self > last
            && (self.first_deployed > last.first_deployed || self.deployed_at >= last.deployed_at)
    }
}

pub fn sort<T>(revisions: &mut [T], mark: impl Fn(&T) -> Mark) {
    revisions.sort_by_key(&mark);
    let pairs = revisions.windows(2).map(|pair| (mark(&pair[0]), mark(&pair[1])));
    let repeats: Vec<_> = pairs
        .filter(|(a, b)| (a.first_deployed, a.number) == (b.first_deployed, b.number))
        .map(|(_, b)| b)
        .collect();
    revisions.sort_by_cached_key(|revision| {
        let own = mark(revision);
        let is_behind = |repeat: &&Mark| {
            repeat.first_deployed == own.first_deployed
                && repeat.number <= own.number
                && repeat.deployed_at <= own.deployed_at
        };
        (
            own.first_deployed,
            repeats.iter().filter(is_behind).map(|repeat| repeat.deployed_at).max(),
        )
    });
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::a_slow_clock(&[(0, 1, 10), (0, 2, 5), (0, 3, 11)])]
    #[case::a_stuck_secret_deleted(&[(0, 1, 0), (0, 2, 1), (0, 2, 2), (0, 3, 3)])]
    #[case::a_backup_restored(&[(0, 1, 0), (0, 2, 1), (0, 3, 2), (0, 4, 3), (0, 2, 4), (0, 3, 5)])]
    #[case::a_reinstall(&[(0, 1, 0), (0, 2, 1), (2, 1, 2)])]
    fn any_shuffle_sorts_to_the_order_of_writing(#[case] written: &[(i64, u32, i64)]) {
        let time = |second| Timestamp::from_second(second).unwrap();
        let mark = |&(first, number, at): &(i64, u32, i64)| Mark {
            first_deployed: time(first),
            number,
            deployed_at: time(at),
        };
        for rotation in 0..written.len() {
            let mut shuffled = written.to_vec();
            shuffled.rotate_left(rotation);
            shuffled.reverse();
            sort(&mut shuffled, mark);
            assert_eq!(shuffled, written);
        }
    }
}
