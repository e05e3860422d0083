use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{HOTFIX, INSTALL, Watched};
use crate::support::{Cluster, HelmVersion, Release, column, eventually_eq, hotfix, production};

/// Runs `test` for each Helm: with Helm 3 while the daemon watches, and with Helm 4 while it is away
/// for all that `test` does between two looks.
fn watching_or_not(test: impl Fn(&mut Watched, &dyn Fn(&mut Watched))) {
    let cluster = Cluster::empty().with_chart();
    for version in HelmVersion::BOTH {
        let look_away = |app: &mut Watched| {
            app.start();
            app.await_agreement();
            if version == HelmVersion::V4 {
                app.stop();
            }
        };
        test(&mut Watched::new(&cluster, version, &version.to_string()), &look_away);
    }
}

#[test]
#[ignore = "needs tests/run"]
fn a_loss_in_an_installation_that_was_restored_pages() {
    watching_or_not(|app, look| {
        app.helm.run(INSTALL);
        let backup = app.backup();
        look(app);
        app.helm.run("uninstall app");
        app.helm.run(INSTALL);
        look(app);
        app.restore(&backup);
        app.helm.run(HOTFIX);
        look(app);

        app.await_pages(&[2]);
        assert_eq!(column(&app.ask("history app"), "installation"), json!([1, 2, 1]));
        assert_eq!(app.ask("findings")[0]["target"], 1);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_loss_that_one_restore_brought_back_and_another_ended_moves_no_later_target() {
    watching_or_not(|app, look| {
        let repair = "upgrade app chart -f prod.yaml";
        app.helm.run(INSTALL);
        app.helm.run(HOTFIX);
        let broken = app.backup();
        app.helm.run(repair);
        let repaired = app.backup();
        look(app);
        for (backup, pages) in [(broken, &[2][..]), (repaired, &[])] {
            app.restore(&backup);
            look(app);
            app.await_pages(pages);
        }
        app.helm.run(repair);
        app.helm.run(HOTFIX);
        look(app);
        app.await_pages(&[5]);
        assert_eq!(app.ask("findings --severity critical")[0]["target"], 4);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_loss_after_a_rollback_across_installations_pages() {
    watching_or_not(|app, look| {
        app.helm.run(INSTALL);
        app.helm.run("upgrade app chart -f prod.yaml --set replicaCount=7");
        look(app);
        app.helm.run("uninstall app");
        app.helm.run(INSTALL);
        look(app);
        let secret = app.logbook.run("export-secret app --revision 2 --reveal").success();
        app.cluster.kubectl_with_input("create -f -", secret).success();
        app.helm.run("rollback app 2");
        look(app);
        app.await_pages(&[]);

        app.helm.run(HOTFIX);
        look(app);
        app.await_pages(&[4]);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_restore_brings_back_the_findings_of_its_time() {
    watching_or_not(|app, look| {
        app.helm.run(INSTALL);
        let sound = app.backup();
        app.helm.run(HOTFIX);
        let broken = app.backup();
        app.helm.run("upgrade app chart -f prod.yaml");
        look(app);
        app.await_pages(&[]);

        app.restore(&broken);
        look(app);
        app.await_pages(&[2]);

        app.restore(&sound);
        look(app);
        app.await_pages(&[]);
        let sql = "SELECT revision FROM deployments ORDER BY deployed_from";
        assert_eq!(column(&app.logbook.json(["query", sql]), "revision"), json!([1, 2, 3, 2, 1]));

        app.helm.run(HOTFIX);
        look(app);
        app.await_pages(&[2]);
        assert_eq!(app.ask("diff app").as_array().unwrap().len(), 9);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn what_helm_deleted_reads_as_what_became_of_it() {
    watching_or_not(|app, look| {
        app.helm.run(INSTALL);
        look(app);
        for _ in 0..2 {
            app.helm.run("upgrade app chart -f prod.yaml --history-max 1");
        }
        look(app);
        app.helm.run("uninstall app");
        look(app);
        eventually_eq(json!(["superseded", "superseded", "uninstalled"]), || {
            column(&app.ask("history app"), "status")
        });
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_loss_pages_in_a_reinstall_by_a_clock_that_is_behind() {
    watching_or_not(|app, look| {
        let mut first = Release::new(&app.helm.namespace, "app");
        first.clock = Timestamp::now();
        first.deploy(production());
        app.restore(&first.secrets());
        look(app);

        let mut second = first.reinstalled();
        second.clock = Timestamp::now() - SignedDuration::from_hours(24);
        second.deploy(production());
        second.deploy(hotfix());
        app.restore(&second.secrets());
        look(app);
        app.await_pages(&[2]);
        assert_eq!(column(&app.ask("history app"), "installation"), json!([1, 2, 2]));
    });
}

#[test]
#[ignore = "needs tests/run"]
fn changes_and_events_put_an_upgrade_by_a_fast_clock_in_the_same_period() {
    watching_or_not(|app, look| {
        let mut release = Release::new(&app.helm.namespace, "app");
        release.clock = Timestamp::now() - SignedDuration::from_hours(2);
        release.deploy(production());
        app.restore(&release.secrets());
        look(app);

        release.clock = Timestamp::now() + SignedDuration::from_hours(1);
        release.deploy(hotfix());
        app.cluster.create(&release.secrets()[1..]);
        look(app);
        app.await_pages(&[2]);
        for question in ["events app --kind upgrade", "changes app --path replicaCount"] {
            let answer = app.ask(&format!("{question} --since 1h --until now"));
            assert_eq!(column(&answer, "revision"), json!([2]), "{question}");
        }
        assert_ne!(app.ask("changes app --since 1h --until now"), json!([]));
    });
}
