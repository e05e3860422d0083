//! The machine fails the daemon.

use std::process::Command;
use std::thread;
use std::time::Instant;

use super::{await_history, history};
use crate::support::{
    Cluster, Daemon, Database, HelmVersion, Logbook, Release, eventually, eventually_eq, hotfix,
    production, run,
};

const KILLS: usize = 100;

/// All that is on record about revisions, values and findings, apart from when it was recorded.
fn contents(logbook: &Logbook) -> Vec<String> {
    Database::read(&logbook.db()).texts(
        "SELECT concat_ws(' ', release, revision, revision_id, status, in_cluster, deployed_from, deployed_until) FROM revisions
         UNION ALL SELECT concat_ws(' ', release, revision, path, before, after) FROM value_changes
         UNION ALL SELECT concat_ws(' ', release, revision, id, severity, state, keys) FROM findings
         ORDER BY 1",
    )
}

#[test]
#[ignore = "needs tests/run"]
fn a_hundred_kills_during_upgrades_leave_each_revision_once_in_a_sound_database() {
    let cluster = Cluster::empty().with_chart();
    let (helm, logbook) = (cluster.helm(HelmVersion::V3, "killed"), Logbook::on(&cluster));
    helm.run("install app chart -f prod.yaml");
    // The moments of the kills must span the start, the first sync and the watch, however fast the
    // machine is.
    let started = Instant::now();
    drop(Logbook::on(&cluster).serve("-n killed"));
    let span = started.elapsed() * 2;

    thread::scope(|scope| {
        let killer = scope.spawn(|| {
            let mut random = fastrand::Rng::with_seed(4);
            for kill in 0..KILLS {
                let mut daemon = logbook.start("serve -n killed");
                // The first few hit the making of the database and its key.
                thread::sleep(span.mul_f64(random.f64() * (kill as f64 / 20.0).min(1.0)));
                daemon.kill();
                assert_eq!(
                    daemon.wait_for_exit().code(),
                    None,
                    "it ended by itself: {}",
                    daemon.log()
                );
                if logbook.path("logbook.db-wal").exists() {
                    Database::read(&logbook.db()).assert_sound();
                }
            }
        });
        // Helm alone would leave the daemon idle most of the time.
        for round in (0..).take_while(|_| !killer.is_finished()) {
            let values = if round % 3 == 2 { "--set image.tag=1.4.1" } else { "-f prod.yaml" };
            helm.run(format!("upgrade app chart --history-max 0 {values}"));
            let mut burst = Release::new("killed", &format!("burst-{round}"));
            (0..10)
                .for_each(|n| _ = burst.deploy(if n % 3 == 0 { hotfix() } else { production() }));
            cluster.create(&burst.secrets());
        }
    });
    let survived = Database::read(&logbook.db()).count("revisions");
    assert!(survived > 1, "the daemon never lived long enough to write");

    let _daemon = logbook.serve("-n killed");
    let undisturbed =
        Logbook::on(&cluster).env("HELM_LOGBOOK_KEY_FILE", logbook.path("logbook.key"));
    undisturbed.json("scan -n killed");
    let in_cluster =
        cluster.kubectl("get secrets -n killed -l owner=helm -o name").success().lines().count();
    let mut database = Database::read(&logbook.db());
    database.assert_sound();
    assert_eq!(database.count("revisions"), in_cluster);
    assert_eq!(contents(&logbook), contents(&undisturbed));
    assert_eq!(logbook.json("values app --revision 1 --reveal"), production());
    println!(
        "{in_cluster} revisions, {survived} of them recorded between kills, each within {span:.1?} of a start"
    );
}

/// A limit on the size of files stands in for the disk, since it needs no privileges.
#[test]
#[ignore = "needs tests/run"]
#[cfg(target_os = "linux")]
fn on_a_full_disk_it_is_not_ready_and_loses_nothing() {
    let cluster = Cluster::empty().with_chart();
    let (helm, logbook) = (cluster.helm(HelmVersion::V4, "full"), Logbook::new());
    helm.run("install app chart -f prod.yaml");
    let mut serve = Command::new("sh");
    serve.args([
        "-c",
        r#"trap "" XFSZ; exec "$@""#,
        "sh",
        env!("CARGO_BIN_EXE_helm-logbook"),
        "serve",
        "-n",
        "full",
    ]);
    serve.env_clear().env("HELM_LOGBOOK_DB", logbook.db()).env("KUBECONFIG", cluster.kubeconfig());
    let daemon = Daemon::start(&mut serve).ready();
    let limit = |bytes: &str| {
        run(Command::new("prlimit")
            .arg(format!("--pid={}", daemon.pid()))
            .arg(format!("--fsize={bytes}:")))
        .success()
    };

    limit("4096");
    for _ in 2..=4 {
        helm.run("upgrade app chart --history-max 2 --set image.tag=1.4.1");
    }
    eventually("it has failed twice", || {
        (daemon.metrics().sum("store_errors_total", &[]) >= 2.0).then_some(())
    });
    assert_eq!((daemon.probe("/readyz"), daemon.probe("/livez")), (Some(503), Some(200)));
    assert_eq!(history(&logbook, "app"), ["1 deployed"]);

    limit("unlimited");
    await_history(
        &logbook,
        "app",
        &["1 superseded deleted", "2 superseded deleted", "3 superseded", "4 deployed"],
    );
    eventually_eq((Some(200), 8.0), || {
        (daemon.probe("/readyz"), daemon.metrics().sum("values_lost", &[]))
    });
    Database::read(&logbook.db()).assert_sound();
}
