//! The chart's part in letting teams in.

use rstest::rstest;
use serde_json::json;

use super::pod::Pod;
use super::{NAMESPACE, chart, cluster, create_secret, may, template};
use crate::support::{HelmVersion, column, rows};

#[rstest]
#[ignore = "needs tests/run"]
fn it_may_ask_for_the_reviews_that_it_uses_and_its_roles_let_a_team_in(
    #[values(HelmVersion::V3, HelmVersion::V4)] version: HelmVersion,
) {
    let cluster = cluster();
    let helm = cluster.helm(version, NAMESPACE).validating();
    let reviews = || {
        ["tokenreviews", "subjectaccessreviews"]
            .map(|kind| may(&cluster, &format!("create {kind}")))
    };
    let deploy = |values: &str| {
        helm.run(["upgrade", "--install", "helm-logbook", &chart(), "--set", values]);
        Pod::of_deployment_in(&cluster, NAMESPACE)
    };
    deploy("auth.mode=token");
    assert_eq!(reviews(), [false, false]);

    let pod = deploy("auth.mode=kubernetes,rbac.aggregate={get,acknowledge}");
    assert_eq!(reviews(), [true, true]);
    assert!(rows(&pod.container()["args"]).contains(&json!("--listen=0.0.0.0:9731")));
    let role = "helm-logbook.helm-logbook";
    for into in ["edit", "admin"] {
        let label = format!("rbac.authorization.k8s.io/aggregate-to-{into}");
        let roles = cluster.kubectl(format!("get clusterroles -o name -l {label}=true")).success();
        let is_aggregated = |verb| roles.contains(&format!("{role}.{verb}"));
        assert_eq!(["get", "acknowledge", "reveal"].map(is_aggregated), [true, true, false]);
    }
    let dev = cluster.account("shop", "dev", &["get"]);
    let binding = format!("dev -n shop --clusterrole {role}.reveal --serviceaccount shop:dev");
    cluster.kubectl(format!("create rolebinding {binding}")).success();
    let daemon = pod.start();
    let laptop = dev.laptop(&daemon);
    assert_eq!(column(&laptop.json("releases"), "namespace"), json!(["shop"]));
    assert_eq!(laptop.json("values app --revision 1 --reveal")["replicaCount"], 6);
    drop(daemon);

    create_secret(&cluster, "oidc", "client-secret");
    let pod = deploy(
        "auth.mode=oidc,auth.oidc.issuer=https://127.0.0.1:1,auth.oidc.clientId=logbook,\
         auth.oidc.clientSecret.existingSecret=oidc,auth.oidc.groupsPrefix=oidc:",
    );
    assert_eq!(reviews(), [false, true]);
    assert!(rows(&pod.container()["args"]).contains(&json!("--oidc-groups-prefix=oidc:")));
    // It records while the provider is down.
    pod.start();
}

#[rstest]
#[case("auth.mode=oidc", "auth.oidc.issuer")]
#[case("auth.mode=kubernetes,web.token.existingSecret=web", "no shared token")]
#[ignore = "needs tests/run"]
fn values_that_do_not_fit_the_mode_are_refused(#[case] values: &str, #[case] why: &str) {
    let error = template(HelmVersion::V4, ["--set", values]).exits(1).stderr;
    assert!(error.contains(why), "{error}");
}
