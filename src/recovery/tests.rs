use rstest::rstest;
use serde_json::json;

use super::*;
use crate::audit::{Controller, ControllerKind};

const FIX: &str = "helm-logbook fix app -n shop --to id1 --yes --cluster prod";

/// Revisions 1 to `latest`, and critical losses as (revision, the revision that ended it).
fn situation(latest: u32, losses: &[(usize, Option<usize>)]) -> Situation {
    let entry = |number: u32| PastRevision {
        id: format!("id{number}"),
        number,
        installation: 1,
        was_deployed: true,
        in_cluster: true,
        driver: Driver::Secret,
        controller: None,
        chart_version: "1.0.0".into(),
        app_version: String::new(),
    };
    let loss = |&(revision, end): &(usize, Option<usize>)| Loss {
        kind: crate::audit::Kind::ValuesLost,
        id: format!("loss{revision}"),
        position: revision - 1,
        ended_at: end.map(|end| end - 1),
        is_critical: true,
        detail: Detail { is_plain_rollback_enough: true, ..Detail::default() },
    };
    Situation {
        timeline: (1..=latest).map(entry).collect(),
        losses: losses.iter().map(loss).collect(),
    }
}

fn plan_from(setup: &ClientSetup, situation: &Situation, edits: &[Edit]) -> Plan {
    let address = Address {
        cluster: "prod",
        namespace: "shop",
        release: "app",
        is_among_several_clusters: false,
        setup,
    };
    situation.plan(&address, edits).unwrap()
}

fn plan(situation: &Situation) -> Plan {
    plan_from(&ClientSetup::default(), situation, &[])
}

#[rstest]
#[case::one_loss(&[(4, None)], 3)]
#[case::one_loss_on_another(&[(2, None), (3, None)], 1)]
#[case::the_first_of_them_was_repaired(&[(2, Some(4)), (3, None)], 1)]
#[case::an_earlier_loss_was_over(&[(2, Some(3)), (4, None)], 3)]
fn the_target_is_the_latest_revision_with_no_open_critical_loss(
    #[case] losses: &[(usize, Option<usize>)],
    #[case] target: u32,
) {
    assert_eq!(plan(&situation(5, losses)).target.number, target);
}

#[test]
fn a_failed_revision_is_no_target() {
    let mut situation = situation(3, &[(3, None)]);
    situation.timeline[1].was_deployed = false;
    assert_eq!(plan(&situation).target.number, 1);
}

#[rstest]
#[case::nothing_else_matters(|_: &mut Situation| {}, "helm rollback app 1 -n shop")]
#[case::the_revision_says_otherwise(|it: &mut Situation| it.losses[0].detail.is_plain_rollback_enough = false, FIX)]
#[case::an_upgrade_has_failed(|it: &mut Situation| it.timeline[2].was_deployed = false, FIX)]
#[case::an_upgrade_followed(|it: &mut Situation| drop(it.losses.pop()), FIX)]
#[case::the_target_is_pruned(|it: &mut Situation| it.timeline[0].in_cluster = false, FIX)]
fn a_plain_rollback_is_advised_only_where_it_is_always_right(
    #[case] change: fn(&mut Situation),
    #[case] advice: &str,
) {
    let mut situation = situation(3, &[(2, None), (3, None)]);
    change(&mut situation);
    assert_eq!(plan(&situation).advice, advice);
}

#[test]
fn a_deleted_claim_comes_first() {
    let mut situation = situation(2, &[(2, None)]);
    situation.losses[0].detail.deleted_claims.push("app-data".into());
    let steps = plan(&situation).steps;
    assert!(steps[0].starts_with("Do not restart the pod") && steps[0].contains("app-data"));
    assert_eq!(steps.len(), 3);
}

#[test]
fn the_plan_says_what_else_it_undoes() {
    let mut situation = situation(4, &[(2, None)]);
    situation.timeline[3].chart_version = "3.1.0".into();
    let edit =
        Edit { path: "image.tag".parse().unwrap(), then: json!("1.4.0"), now: json!("1.5.0") };
    assert_eq!(
        plan_from(&ClientSetup::default(), &situation, &[edit]).outcome,
        "This goes back to revision 1, the latest with no open critical loss, and undoes all of 2 \
         to 4. It also takes the chart from 3.1.0 to 1.0.0 (2 major versions: migrated data and \
         CRDs do not follow) and image.tag from \"1.5.0\" to \"1.4.0\"."
    );
}

#[rstest]
#[case::beside_the_database(
    LogbookLocation::Local { is_plugin: false, database: Some("/my data/l.db".into()), key: None },
    "--db '/my data/l.db'",
)]
#[case::on_a_laptop(LogbookLocation::Pod("audit/logbook".parse().unwrap()), "--runs-in audit/logbook")]
#[case::at_the_archive(LogbookLocation::Archive, "--runs-in helm-logbook/helm-logbook")]
fn for_a_pruned_target_the_command_names_the_logbook(
    #[case] logbook: LogbookLocation,
    #[case] flags: &str,
) {
    let mut situation = situation(3, &[(2, None)]);
    situation.timeline[0].in_cluster = false;
    let setup = ClientSetup { logbook, contexts: [("prod".into(), "eu prod".into())].into() };
    assert_eq!(
        plan_from(&setup, &situation, &[]).advice,
        format!("{FIX} --context 'eu prod' {flags}")
    );
}

#[rstest]
fn after_a_reinstall_the_values_come_back_by_an_upgrade(
    #[values(None, Some(ControllerKind::Terraform))] kind: Option<ControllerKind>,
) {
    let mut situation = situation(2, &[(2, None)]);
    situation.timeline[0].in_cluster = false;
    (situation.timeline[1].number, situation.timeline[1].installation) = (1, 2);
    situation.losses[0].detail.controller =
        kind.map(|kind| Controller { kind, namespace: None, name: None });
    let Plan { advice, outcome, .. } = plan(&situation);
    assert_eq!(advice, FIX.replace("--yes", "--keep-upgrade --yes"));
    assert!(outcome.contains("export CHART"), "{outcome}");
}

#[rstest]
#[case(ControllerKind::Flux, "suspends its HelmRelease", "valuesFrom")]
#[case(ControllerKind::Flux, "With `kubeConfig` that is in another cluster", "valuesFiles")]
#[case(ControllerKind::K3s, "suspends its HelmChart", "HelmChartConfig")]
#[case(ControllerKind::Fleet, "GitRepo", "fleet.yaml")]
#[case(ControllerKind::Terraform, "terraform apply", "helm_release")]
fn a_controller_is_stopped_and_its_source_corrected(
    #[case] kind: ControllerKind,
    #[case] holding: &str,
    #[case] source: &str,
) {
    let mut situation = situation(2, &[(2, None)]);
    situation.losses[0].detail.controller = Some(Controller { kind, namespace: None, name: None });
    let Plan { advice, steps, .. } = plan(&situation);
    assert_eq!(advice, FIX);
    assert!(steps[1].contains(holding) && steps[1].contains(source), "{steps:?}");

    situation.losses[0].detail.resource_namespace = Some("elsewhere".into());
    let Plan { advice, steps, .. } = plan(&situation);
    assert_eq!(advice, format!("Put the values of revision 1 back in {}.", kind.place_of_values()));
    assert!(steps[1].contains(source), "{steps:?}");
}

#[test]
fn a_daemon_is_told_the_cluster_where_the_context_has_another_name() {
    let logbook = LogbookLocation::Daemon {
        url: "https://logbook".into(),
        takes_kubeconfig_token: true,
        may_reveal: true,
    };
    let setup = ClientSetup { logbook, contexts: [("prod".into(), "eks-7".into())].into() };
    let address = Address {
        cluster: "prod",
        namespace: "shop",
        release: "app",
        is_among_several_clusters: false,
        setup: &setup,
    };
    assert_eq!(
        address.diff("1", "2"),
        "helm-logbook diff app 1 2 -n shop --cluster prod --server https://logbook --kubeconfig-token --context eks-7"
    );
}

#[rstest]
#[case(ControllerKind::Werf, "werf or nelm")]
#[case(ControllerKind::Operator, "custom resource")]
fn werf_and_an_operator_are_left_to_deploy_the_repair(
    #[case] kind: ControllerKind,
    #[case] source: &str,
) {
    let mut situation = situation(2, &[(2, None)]);
    situation.losses[0].detail.controller = Some(Controller { kind, namespace: None, name: None });
    let Plan { advice, steps, .. } = plan(&situation);
    assert_eq!(advice, format!("Put the values of revision 1 back in {}.", kind.place_of_values()));
    assert!(steps[1].contains(source), "{steps:?}");
}

#[test]
fn terraform_is_remembered_after_upgrades_by_hand() {
    let mut situation = situation(3, &[(3, None)]);
    situation.timeline[0].controller = Some(ControllerKind::Terraform);
    let steps = plan(&situation).steps;
    assert!(steps[1].contains("(terraform) wrote revision 1"), "{steps:?}");
}
