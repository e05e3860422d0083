use rstest::rstest;
use serde_json::json;

use super::*;
use crate::audit::{Controller, ControllerKind, NotRead};

/// Revisions 1 to `latest`, and critical losses as (revision, the revision that ended it).
fn situation(latest: u32, losses: &[(usize, Option<usize>)]) -> Situation {
    let entry = |number: u32| PastRevision {
        id: format!("id{number}"),
        number,
        installation: 1,
        was_deployed: true,
        is_pending: false,
        in_cluster: true,
        driver: Driver::Secret,
        chart_version: "1.0.0".into(),
        app_version: String::new(),
    };
    let loss = |&(revision, end): &(usize, Option<usize>)| Loss {
        id: format!("loss{revision}"),
        position: revision - 1,
        ended_at: end.map(|end| end - 1),
        is_critical: true,
        detail: Detail::default(),
    };
    Situation {
        timeline: (1..=latest).map(entry).collect(),
        losses: losses.iter().map(loss).collect(),
    }
}

fn plan_from(vantage: &Vantage, situation: &Situation, edits: &[Edit]) -> Plan {
    let address = Address {
        cluster: "prod",
        namespace: "shop",
        release: "app",
        is_among_several_clusters: false,
        vantage,
    };
    situation.plan(&address, edits).unwrap()
}

fn plan(situation: &Situation) -> Plan {
    plan_from(&Vantage::default(), situation, &[])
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
    assert_eq!(plan(&situation(5, losses)).advice, format!("helm rollback app {target} -n shop"));
}

#[test]
fn a_failed_revision_is_no_target() {
    let mut situation = situation(3, &[(3, None)]);
    situation.timeline[1].was_deployed = false;
    assert_eq!(plan(&situation).target.number, 1);
}

#[test]
fn after_a_failed_upgrade_the_way_back_leads_through_the_revision_that_runs() {
    let mut situation = situation(3, &[(2, None)]);
    situation.timeline[2].was_deployed = false;
    assert_eq!(
        plan(&situation).advice,
        "helm rollback app 2 --history-max 0 -n shop && helm rollback app 1 -n shop"
    );
}

#[test]
fn values_that_move_for_the_chart_of_a_failed_upgrade_are_deployed_on_that_chart() {
    let mut situation = situation(2, &[(2, None)]);
    situation.timeline[1].was_deployed = false;
    situation.timeline[1].chart_version = "5.0.0".into();
    let upgrades_to = |situation: &Situation, version: &str| {
        plan(situation).steps.iter().any(|step| step.contains(&format!("--version {version}")))
    };
    assert!(upgrades_to(&situation, "1.0.0"));
    let (path, moved_to) = ("sso".parse().unwrap(), "auth.sso".parse().ok());
    situation.losses[0].detail.not_read.push(NotRead { path, moved_to });
    assert!(upgrades_to(&situation, "5.0.0") && !upgrades_to(&situation, "1.0.0"));
}

#[test]
fn the_plan_says_what_else_it_undoes() {
    let mut situation = situation(4, &[(2, None)]);
    situation.timeline[3].chart_version = "3.1.0".into();
    let edit =
        Edit { path: "image.tag".parse().unwrap(), then: json!("1.4.0"), now: json!("1.5.0") };
    assert_eq!(
        plan_from(&Vantage::default(), &situation, &[edit]).steps[1..4],
        [
            "It also takes the chart from 3.1.0 to 1.0.0, across 2 major versions. Data that was migrated and CRDs do not follow.",
            r#"It also takes image.tag from "1.5.0" to "1.4.0"."#,
            "It undoes all of revisions 2 to 4.",
        ]
    );
}

#[rstest]
#[case::beside_the_database(
    Whereabouts::Local { is_plugin: false, database: Some("/my data/l.db".into()), key: None },
    "helm-logbook export-secret app -n shop --revision id1 --reveal --db '/my data/l.db'",
)]
#[case::on_a_laptop(
    Whereabouts::Pod("audit/logbook".parse().unwrap()),
    "kubectl exec -n audit deploy/logbook -- helm-logbook export-secret app -n shop --revision id1 --reveal",
)]
fn a_pruned_target_is_given_back_first(#[case] logbook: Whereabouts, #[case] export: &str) {
    let mut situation = situation(3, &[(2, None)]);
    situation.timeline[0].in_cluster = false;
    let vantage = Vantage { logbook, contexts: [("prod".into(), "eu prod".into())].into() };
    assert_eq!(
        plan_from(&vantage, &situation, &[]).advice,
        format!(
            "{export} | kubectl create --context 'eu prod' -f - && helm rollback app 1 -n shop --kube-context 'eu prod'"
        )
    );
}

#[test]
fn after_a_reinstall_the_values_come_back_by_an_upgrade() {
    let mut situation = situation(2, &[(2, None)]);
    situation.timeline[0].in_cluster = false;
    (situation.timeline[1].number, situation.timeline[1].installation) = (1, 2);
    assert_eq!(
        plan(&situation).advice,
        r#"helm-logbook recover-values app -n shop --reveal | helm upgrade app "${CHART:?}" --version 1.0.0 -n shop -f -"#
    );
}

#[rstest]
#[case(ControllerKind::Flux, "kubectl patch helmreleases", "valuesFrom", r#""suspend":false"#)]
#[case(ControllerKind::K3s, "kubectl annotate helmcharts", "HelmChartConfig", "unmanaged-")]
#[case(ControllerKind::Fleet, "helm rollback", "fleet.yaml", r#""paused":false"#)]
#[case(ControllerKind::Terraform, "helm rollback", "helm_release", "apply")]
fn a_controller_is_stopped_and_its_source_corrected(
    #[case] kind: ControllerKind,
    #[case] opening: &str,
    #[case] source: &str,
    #[case] resuming: &str,
) {
    let mut situation = situation(2, &[(2, None)]);
    situation.losses[0].detail.controller = Some(Controller { kind, namespace: None, name: None });
    let Plan { advice, steps, .. } = plan(&situation);
    assert!(
        advice.starts_with(opening) && advice.ends_with("helm rollback app 1 -n shop"),
        "{advice}"
    );
    assert!(
        steps.concat().contains(source) && steps.last().unwrap().contains(resuming),
        "{steps:?}"
    );

    situation.losses[0].detail.resource_namespace = Some("elsewhere".into());
    let Plan { advice, steps, .. } = plan(&situation);
    assert_eq!(advice, "Put the values of revision 1 back where the controller reads them.");
    assert!(steps.last().unwrap().contains(source), "{steps:?}");
}

#[test]
fn a_daemon_is_told_the_cluster_where_the_context_has_another_name() {
    let logbook =
        Whereabouts::Daemon { url: "https://logbook".into(), takes_kubeconfig_token: true };
    let vantage = Vantage { logbook, contexts: [("prod".into(), "eks-7".into())].into() };
    let address = Address {
        cluster: "prod",
        namespace: "shop",
        release: "app",
        is_among_several_clusters: false,
        vantage: &vantage,
    };
    assert_eq!(
        address.diff("1", "2"),
        "helm-logbook diff app 1 2 -n shop --cluster prod --server https://logbook --kubeconfig-token --context eks-7"
    );
}
