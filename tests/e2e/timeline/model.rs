//! After each step of a seeded history, the current revision and its values are Helm's.
//!
//! `TIMELINE_SEEDS=20` plays more seeds. The unit tests play thousands against a model of Helm.

use std::{env, thread};

use fastrand::Rng;

use super::Watched;
use crate::support::{Cluster, HelmVersion, rows};

const STEPS: usize = 16;

fn play(app: &mut Watched, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let mut backups = Vec::new();
    let kept = format!("--history-max {}", rng.choice([2, 3, 10]).unwrap());
    for step in 0..STEPS {
        let deploy = format!("upgrade --install app chart {kept} --set image.tag={seed}.{step}.0");
        // Helm may refuse a step, which must then change nothing.
        let command = match if step == 0 { 0 } else { rng.usize(0..12) } {
            0..=2 => Some(format!("{deploy} -f prod.yaml")),
            3 => Some(deploy),
            4 => Some(format!("{deploy} --set replicaCount=-1")),
            5 => Some(format!("rollback app {kept}")),
            6 => Some("uninstall app".into()),
            7 => Some("uninstall app --keep-history".into()),
            8 | 9 if !backups.is_empty() => {
                let chosen = rng.usize(..backups.len());
                println!("seed {seed}, step {step}: restore of step {chosen}");
                app.restore(backups.get(chosen).map_or(&[], Vec::as_slice));
                None
            }
            _ => {
                println!("seed {seed}, step {step}: the daemon stops");
                app.stop();
                None
            }
        };
        if let Some(command) = command {
            let code = app.helm.try_run(command.as_str()).code;
            println!("seed {seed}, step {step}: {command} gave {code:?}");
        }
        backups.push(app.backup());
        if app.daemon.is_some() || rng.usize(0..3) == 0 || step == STEPS - 1 {
            app.start();
            app.await_agreement();
        }
    }
    let history = app.ask("history app");
    let deployed = rows(&history).iter().filter(|revision| revision["status"] == "deployed");
    assert!(deployed.into_iter().all(|revision| revision["in_cluster"] == true), "{history:#}");
}

#[test]
#[ignore = "needs tests/run"]
fn after_each_step_the_current_revision_and_its_values_are_helms() {
    let cluster = &Cluster::empty().with_chart();
    let seeds = env::var("TIMELINE_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    thread::scope(|scope| {
        for (parity, version) in (0..).zip(HelmVersion::BOTH) {
            scope.spawn(move || {
                for seed in (parity..seeds).step_by(2) {
                    play(&mut Watched::new(cluster, version, &format!("seed-{seed}")), seed);
                }
            });
        }
    });
}
