mod model;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use rstest::rstest;

use self::model::{Daemon, Helm};
use super::{Cursor, Facts, Placement, SeenStatus, Step, Timeline};
use crate::release::Status;

impl Facts {
    /// A deployed revision that only a dump has shown.
    pub fn dumped(pk: i64, number: u32, first_deployed: Timestamp, deployed_at: Timestamp) -> Self {
        let status = Status::Deployed;
        Self {
            pk,
            number,
            first_deployed,
            deployed_at,
            recorded_at: deployed_at,
            deleted_at: None,
            was_seen_in_cluster: false,
            status,
            statuses: vec![SeenStatus { status, at: deployed_at, description: String::new() }],
            written_at: None,
            position: None,
            news: None,
        }
    }
}

impl Timeline {
    fn placements(&self) -> impl Iterator<Item = &Placement> {
        self.steps.iter().filter_map(|step| match step {
            Step::Write(placement) => Some(placement),
            Step::Resume(_) | Step::Restore { .. } => None,
        })
    }
}

/// Each revision is its installation's first time, its number and its own time.
#[rstest]
#[case::a_slow_clock(&[(0, 1, 10), (0, 2, 5), (0, 3, 11)], &[0, 1])]
#[case::a_stuck_secret_deleted(&[(0, 1, 0), (0, 2, 1), (0, 2, 2), (0, 3, 3)], &[0, 0, 2])]
#[case::a_backup_restored(&[(0, 1, 0), (0, 2, 1), (0, 3, 2), (0, 2, 4), (0, 3, 5)], &[0, 1, 0, 3])]
#[case::a_reinstall(&[(0, 1, 0), (0, 2, 1), (2, 1, 2)], &[0, 1])]
#[case::a_slow_clock_after_a_reinstall(&[(10, 1, 10), (20, 1, 20), (20, 2, 5)], &[0, 1])]
#[case::an_installation_restored(&[(0, 1, 0), (5, 1, 5), (0, 2, 9)], &[0, 0])]
fn dumps_in_any_order_give_the_order_of_writing_and_the_parents(
    #[case] written: &[(i64, u32, i64)],
    #[case] parents: &[i64],
) {
    let time = |second| Timestamp::from_second(second).unwrap();
    let facts = |(pk, &(first, number, at))| Facts::dumped(pk, number, time(first), time(at));
    let mut revisions: Vec<_> = (0..).zip(written).map(facts).collect();
    for seed in 0..10 {
        Rng::with_seed(seed).shuffle(&mut revisions);
        let timeline =
            Timeline::derive(Cursor::default(), revisions.clone(), &[], time(99)).unwrap();
        assert!(timeline.placements().map(|it| it.node.pk).eq(0..written.len() as i64));
        assert_eq!(timeline.placements().filter_map(|it| it.parent).collect::<Vec<_>>(), parents);
    }
}

#[test]
fn a_reinstall_by_a_clock_that_is_behind_still_comes_last() {
    let (mut helm, mut daemon) = <(Helm, Daemon)>::default();
    helm.deploy();
    daemon.look(&mut helm);
    helm.secrets.clear();
    helm.lag = SignedDuration::from_hours(24);
    helm.deploy();
    helm.deploy();

    let timeline = daemon.look(&mut helm);
    assert_eq!((daemon.order(), daemon.running()), (vec![1, 2, 3], Some(3)));
    assert_eq!(timeline.current.link.installation, 2);
    assert_eq!(daemon.statuses[&1], Status::Uninstalled);
}

#[test]
fn a_restore_gives_an_earlier_revision_a_second_deployment() {
    let (mut helm, mut daemon) = <(Helm, Daemon)>::default();
    helm.deploy();
    let backup = helm.secrets.clone();
    helm.deploy();
    daemon.look(&mut helm);
    helm.secrets = backup;

    assert_eq!(daemon.look(&mut helm).head, 1);
    let deployments = daemon.deployments.iter().map(|it| (it.revision, it.is_restore));
    assert_eq!(deployments.collect::<Vec<_>>(), [(1, false), (2, false), (1, true)]);
    assert_eq!(
        daemon.statuses.values().collect::<Vec<_>>(),
        [&Status::Deployed, &Status::Superseded]
    );
}

#[test]
fn deleting_an_attempt_is_no_restore() {
    let (mut helm, mut daemon) = <(Helm, Daemon)>::default();
    helm.deploy();
    helm.fail();
    daemon.look(&mut helm);
    helm.secrets.pop_last();

    let timeline = daemon.look(&mut helm);
    assert_eq!((timeline.head, timeline.current.pk, daemon.running()), (1, 2, Some(1)));
}

#[test]
fn a_revision_that_was_pruned_unseen_reads_superseded_and_the_rest_as_missing() {
    let (mut helm, mut daemon) = <(Helm, Daemon)>::default();
    helm.deploy();
    daemon.look(&mut helm);
    (0..3).for_each(|_| _ = helm.deploy());
    helm.prune_to(1);

    daemon.look(&mut helm);
    assert_eq!(daemon.statuses[&1], Status::Superseded);
    assert_eq!(daemon.placements[1].missing.map(|missing| missing.first_number), Some(2));
}

#[test]
fn ordinary_upgrades_never_need_the_whole_history() {
    let (mut helm, mut daemon) = <(Helm, Daemon)>::default();
    for step in 0..30 {
        _ = if step % 4 == 3 { helm.fail() } else { helm.deploy() };
        helm.prune_to(3);
        daemon.look(&mut helm);
    }
    assert_eq!((daemon.whole_readings, daemon.placements.len()), (1, 30));
}

#[test]
fn after_any_steps_the_head_and_what_runs_are_helms_and_resuming_changes_nothing() {
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let (mut helm, mut daemon) = <(Helm, Daemon)>::default();
        helm.deploy();
        daemon.look(&mut helm);
        let mut backups = vec![helm.secrets.clone()];
        let mut context = format!("seed {seed}");
        for step in 0..14 {
            match rng.usize(0..13) {
                0..=3 => _ = helm.deploy(),
                4 | 5 => _ = helm.fail(),
                6 => helm.prune_to(rng.usize(1..3)),
                7 => helm.secrets.clear(),
                8 => helm.lag = SignedDuration::from_mins(rng.i64(-5..30)),
                9 => helm.uninstall(),
                10 => backups.push(helm.secrets.clone()),
                _ => helm.secrets = rng.choice(&backups).unwrap().clone(),
            }
            // The daemon is away.
            if rng.usize(0..3) == 0 {
                continue;
            }
            let secrets = helm.secrets.iter().map(|(number, it)| (number, it.pk, it.status));
            context += &format!("\nstep {step}: {:?}", secrets.collect::<Vec<_>>());
            let timeline = daemon.look(&mut helm);
            let head = Some(timeline.head).filter(|_| timeline.uninstalled_at.is_none());
            assert_eq!((head, daemon.running()), (helm.head(), helm.deployed()), "{context}");

            let whole = daemon.whole(helm.now);
            assert_eq!(whole.new_restores, [], "{context}");
            assert!(whole.placements().eq(&daemon.placements), "{context}");
            assert_eq!(whole.statuses, daemon.statuses, "{context}");
            let is_in_order =
                |[a, b]: &[super::Deployment; 2]| a.until.is_some_and(|end| end <= b.since);
            assert!(daemon.deployments.array_windows().all(is_in_order), "{context}");
        }
    }
}
