use rstest::rstest;
use serde_json::json;

use crate::audit::fixture::History;
use crate::audit::{Finding, Kind, Severity};
use crate::mask::{Masker, Secrets};
use crate::policy::Policy;
use crate::seal::Key;
use crate::values::Value;

const PRINTS: &str = "{{ .Values.v | quote }} {{ .Values.tag }} {{ .Values.cpu }}";
const TESTS: &str = "{{ if .Values.v }}{{ end }}";

fn judged(defaults: Value, supplied: Value, template: &str, manifest: &str) -> Option<Finding> {
    let mut history = History::new(defaults);
    let revision =
        history.next(supplied).template("templates/a.yaml", template).with("/manifest", manifest);
    history.judge(revision).findings.into_iter().find(|finding| finding.kind == Kind::TypeTrap)
}

fn note(finding: &Finding) -> &str {
    finding.detail.keys[0].note.as_deref().unwrap()
}

#[rstest]
#[case::version(json!({"tag": ""}), json!({"tag": 1.1}), PRINTS, "", "1.10 would also arrive as 1.1")]
#[case::like_a_version(json!({"v": "1.9.0"}), json!({"v": 1.1}), PRINTS, "", "1.10")]
#[case::country(json!({"v": "SE"}), json!({"v": false}), PRINTS, "", "no, off and n")]
#[case::country_in_a_list(json!({}), json!({"v": ["SE", false]}), PRINTS, "", "v[1]: ")]
#[case::mode(json!({"v": ""}), json!({"v": 493}), PRINTS, "mode: \"493\"", "0755")]
#[case::leading_zero(json!({"v": "0600"}), json!({"v": 256}), PRINTS, "- chmod 256 a", "0400")]
#[case::switch(json!({"v": true}), json!({"v": "false"}), TESTS, "", "never switches")]
#[case::switch_without_a_default(json!({}), json!({"v": "False"}), TESTS, "", "never switches")]
#[case::exponent(json!({}), json!({"v": 1_500_000}), PRINTS, "max: \"1.5e+06\"", "1.5e+06")]
#[case::exponent_with_a_unit(json!({}), json!({"v": -2e10}), PRINTS, "- --shift=-2e+10ms", "2e+10")]
#[case::exponent_in_a_file(json!({}), json!({"v": 1e6}), PRINTS, "data:\n  a.yaml: |-\n\n    max: 1e+06", "1e+06")]
fn a_trap_is_explained(
    #[case] defaults: Value,
    #[case] supplied: Value,
    #[case] template: &str,
    #[case] manifest: &str,
    #[case] explanation: &str,
) {
    let finding = judged(defaults, supplied, template, manifest).unwrap();
    assert!(note(&finding).contains(explanation), "{}", note(&finding));
    assert_eq!(finding.severity, Severity::Warning);
}

#[rstest]
#[case::quantity_as_a_number(json!({"cpu": "100m"}), json!({"cpu": 0.5}), PRINTS, "")]
#[case::quantity_as_text(json!({"cpu": 1}), json!({"cpu": "2"}), PRINTS, "")]
#[case::percentage(json!({"v": 1}), json!({"v": "25%"}), PRINTS, "")]
#[case::quoted_against_an_exponent(json!({"v": 1}), json!({"v": "1500000"}), PRINTS, "")]
#[case::port(json!({"v": "80"}), json!({"v": 8080}), PRINTS, "port: \"8080\"")]
#[case::mode_for_kubernetes(json!({"v": ""}), json!({"v": 493}), PRINTS, "defaultMode: 493")]
#[case::switch_written_as_text(json!({"v": "true"}), json!({"v": false}), PRINTS, "")]
#[case::text_switched_off(json!({"v": "high"}), json!({"v": false}), "{{ with .Values.v }}{{ . }}{{ end }}", "")]
#[case::annotation(json!({}), json!({"v": "false"}), "{{ with .Values.v }}{{ quote . }}{{ end }}", "")]
#[case::exponent_that_stays_a_number(json!({}), json!({"v": 1e6}), PRINTS, "- a: |\n    b\n  max: 1e+06 # bytes")]
#[case::exponent_of_another_number(json!({}), json!({"v": 5e6}), PRINTS, "max: \"1.5e+06\"")]
#[case::exponent_of_another_key(json!({}), json!({"v": 1e6}), "{{ .Values.v | int64 }}", "max: \"1e+06\"")]
fn a_difference_that_does_no_harm_is_left_alone(
    #[case] defaults: Value,
    #[case] supplied: Value,
    #[case] template: &str,
    #[case] manifest: &str,
) {
    assert!(judged(defaults, supplied, template, manifest).is_none());
}

#[rstest]
#[case(json!(1), json!("3"))]
#[case(json!(true), json!("false"))]
fn text_that_may_well_render_the_same_is_only_worth_knowing(
    #[case] default: Value,
    #[case] supplied: Value,
) {
    assert_eq!(
        judged(json!({"v": default}), json!({"v": supplied}), PRINTS, "").unwrap().severity,
        Severity::Info
    );
}

#[test]
fn an_exponent_that_only_a_reuse_caused_is_found_in_that_revision() {
    let mut history = History::new(json!({"v": 1}));
    let mut upgrade = |manifest: &str| {
        history.judge(
            history
                .next(json!({"v": 1_500_000}))
                .template("templates/a.yaml", PRINTS)
                .with("/manifest", manifest),
        )
    };
    assert!(upgrade("max: \"1500000\"").findings.is_empty());
    assert!(note(upgrade("max: \"1.5e+06\"").find(Kind::TypeTrap).unwrap()).contains("reused"));
}

#[rstest]
#[case(json!({"v": {"password": 47_114_711}}))]
#[case(json!({"v": [{"name": "API_TOKEN", "value": 47_114_711}]}))]
fn a_sensitive_number_is_not_given_away_in_another_spelling(#[case] supplied: Value) {
    let finding = judged(json!({}), supplied, PRINTS, "value: \"4.7114711e+07\"").unwrap();
    let (key, secrets, policy) = (Key::ephemeral().unwrap(), Secrets::default(), Policy::default());
    let masked = finding.masked(&Masker::new(
        &key,
        "prod",
        &secrets,
        &policy.for_release("", "prod", "app"),
    ));
    assert!(!serde_json::to_string(&masked.detail).unwrap().contains("7114711"));
}
