//! The controllers that write releases, and the marks by which a revision shows which one wrote it.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::release::{Labels, Record};
use crate::words::words;

words! {
    pub enum ControllerKind {
        Flux = "flux",
        Terraform = "terraform",
        Fleet = "fleet",
        K3s = "k3s",
    }
}

/// What wrote a revision in place of Helm's own command, with its object for the release where that
/// is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Controller {
    pub kind: ControllerKind,
    /// Of the HelmRelease or the HelmChart.
    pub namespace: Option<String>,
    /// Of the HelmRelease or the Bundle.
    pub name: Option<String>,
}

impl Controller {
    /// `client` is the field manager of the revision's object. k3s, and usually Fleet, write as
    /// `Helm`.
    pub fn of(
        record: &Record,
        labels: &Labels,
        client: Option<&str>,
        actor: Option<&str>,
    ) -> Option<Self> {
        let is_client = |name: &str| client.is_some_and(|client| client.starts_with(name));
        let bundle = record.chart.metadata.annotations["fleet.cattle.io/bundle-id"].as_str();
        let job_namespace = actor.and_then(|actor| k3s_job_namespace(actor, &record.name));
        let helm_release = flux_label(record, "name");

        let (kind, namespace, name) = if is_client("helm-controller") || helm_release.is_some() {
            (ControllerKind::Flux, flux_label(record, "namespace"), helm_release)
        } else if is_client("terraform-provider-helm") {
            (ControllerKind::Terraform, None, None)
        } else if is_client("fleet") || bundle.is_some() {
            (ControllerKind::Fleet, None, bundle.map(str::to_owned))
        } else if job_namespace.is_some()
            || labels.contains_key("helmcharts.helm.cattle.io/configHash")
        {
            (ControllerKind::K3s, job_namespace, None)
        } else {
            return None;
        };
        Some(Self { kind, namespace, name })
    }
}

/// Flux labels every resource with its HelmRelease.
fn flux_label(record: &Record, wanted: &str) -> Option<String> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\n {4}helm\.toolkit\.fluxcd\.io/(name|namespace): "?([a-z0-9][a-z0-9.-]*)"#)
            .expect("it is tested")
    });
    let mut labels = LABEL.captures_iter(record.manifest.text());
    labels.find(|label| &label[1] == wanted).map(|label| label[2].to_owned())
}

/// k3s runs Helm in a job beside the HelmChart, under an account that is named for the release.
fn k3s_job_namespace(actor: &str, release: &str) -> Option<String> {
    let (namespace, account) = actor.strip_prefix("system:serviceaccount:")?.split_once(':')?;
    (account.strip_prefix("helm-") == Some(release)).then(|| namespace.into())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::release::fixture::Fixture;

    const FLUX: &str = "kind: A\nmetadata:\n  labels:\n    helm.toolkit.fluxcd.io/name: shop-app\n    \
                        helm.toolkit.fluxcd.io/namespace: flux-system\n";

    #[rstest]
    #[case(Fixture::new(1), "Helm", "kim", json!(null))]
    #[case(Fixture::new(1), "helm-controller", "", json!(["flux", null, null]))]
    #[case(Fixture::new(1).with("/manifest", FLUX), "Helm", "", json!(["flux", "flux-system", "shop-app"]))]
    #[case(Fixture::new(1), "terraform-provider-helm_v3.0.2_x5", "", json!(["terraform", null, null]))]
    #[case(
        Fixture::new(1).with("/chart/metadata", json!({"annotations": {"fleet.cattle.io/bundle-id": "shop-app"}})),
        "Helm", "", json!(["fleet", null, "shop-app"]),
    )]
    #[case(Fixture::new(1), "Helm", "system:serviceaccount:kube-system:helm-app", json!(["k3s", "kube-system", null]))]
    fn a_controller_is_told_by_its_marks(
        #[case] revision: Fixture,
        #[case] client: &str,
        #[case] actor: &str,
        #[case] expected: serde_json::Value,
    ) {
        let controller =
            Controller::of(&revision.record(), &Labels::new(), Some(client), Some(actor));
        assert_eq!(
            json!(controller.map(|found| (found.kind, found.namespace, found.name))),
            expected
        );
    }
}
