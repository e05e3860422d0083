//! Values that a new chart stops reading.

use super::*;

const OLD: &str = "{{ .Values.sso.issuer }} {{ .Values.sso.client }} {{ .Values.replicas }}";
const NEW: &str =
    "{{ .Values.auth.sso.issuer }} {{ .Values.auth.sso.client }} {{ .Values.replicas }}";
const LIBRARY: &str = r#"{{ include "common.all" . }}"#;

fn values() -> Value {
    json!({"replicas": 6, "sso": {"issuer": "https://id.example.org", "client": "wiki-client"}})
}

fn moved() -> Value {
    json!({"replicas": 6, "auth": {"sso": values()["sso"]}})
}

fn deploy(history: &mut History, version: &str, supplied: Value, renders_sso: bool) -> Verdict {
    let sso = if renders_sso { values()["sso"].clone() } else { Value::Null };
    let manifest = json!({"kind": "Settings", "metadata": {"name": "app"}, "sso": sso}).to_string();
    history.judge(
        history.next(supplied).with("/chart/metadata/version", version).with("/manifest", manifest),
    )
}

/// A release that runs chart 1.0.0, and whose next chart has moved `sso`.
fn before_the_upgrade(old: &str, new: &str) -> History {
    let sso = json!({"issuer": "", "client": ""});
    let mut history = History::new(json!({"replicas": 1, "sso": sso})).reading(old);
    deploy(&mut history, "1.0.0", values(), true);
    history.reading(new).defaulting_to(json!({"replicas": 1, "auth": {"sso": sso}}))
}

#[rstest]
#[case::with_its_templates_on_record(OLD, NEW)]
#[case::built_on_a_library(LIBRARY, LIBRARY)]
fn it_pages_with_the_new_path_and_following_that_is_the_repair(
    #[case] old: &str,
    #[case] new: &str,
) {
    let mut history = before_the_upgrade(old, new);
    let verdict = deploy(&mut history, "2.0.0", values(), false);
    let [finding] = &verdict.findings[..] else { panic!("{} findings", verdict.findings.len()) };
    assert!(finding.pages());
    assert_eq!(
        finding.detail.summary,
        "Revision 2, which went from chart 1.0.0 to 2.0.0, lost 2 of the 3 values that revision 1 overrode; \
         2 are no longer read by the chart."
    );
    let successors: Vec<_> =
        finding.detail.keys.iter().map(|key| key.moved_to.as_ref().unwrap().to_string()).collect();
    assert_eq!(successors, ["auth.sso.client", "auth.sso.issuer"]);

    let again = deploy(&mut history, "2.0.1", values(), false);
    assert!(again.findings.is_empty() && again.resolved.is_empty());
    let repair = deploy(&mut history, "2.0.1", moved(), true);
    assert_eq!((repair.findings.len(), repair.resolved.len()), (0, 1));
}

#[test]
fn a_key_that_left_the_defaults_and_is_still_rendered_is_no_loss() {
    let mut history = before_the_upgrade(LIBRARY, LIBRARY);
    assert_eq!(severity(&deploy(&mut history, "2.0.0", values(), true)), None);
}

#[test]
fn deleting_the_dead_keys_is_neither_a_loss_nor_a_repair() {
    let mut history = before_the_upgrade(OLD, NEW);
    deploy(&mut history, "2.0.0", values(), false);
    let verdict = deploy(&mut history, "2.0.0", json!({"replicas": 6}), false);
    assert!(verdict.findings.is_empty() && verdict.resolved.is_empty());
}

#[test]
fn lost_values_are_not_back_while_the_chart_ignores_them() {
    let mut history = before_the_upgrade(OLD, NEW);
    assert_eq!(severity(&deploy(&mut history, "2.0.0", hotfix(), false)), Some(Severity::Critical));
    deploy(&mut history, "2.0.0", values(), false);
    assert_eq!(history.open_pages(), 1);
    let repair = deploy(&mut history, "2.0.0", moved(), true);
    assert_eq!(severity(&repair), None);
    assert_eq!(history.open_pages(), 0);
}

#[rstest]
#[case::through_a_library(
    r#"{{ include "common.all" .Values }}"#,
    json!("{{ if .Values.strict }}a{{ end }}"),
)]
#[case::in_pieces("{{ tpl (toYaml .Values.text) . }}", json!(["{{ if .Values.strict }}", "{{ end }}"]))]
fn a_template_that_moved_into_a_default_still_reads(#[case] new: &str, #[case] text: Value) {
    let mut history = History::new(json!({"strict": false})).reading("{{ .Values.strict }}");
    deploy(&mut history, "1.0.0", json!({"strict": true}), true);
    let mut history = history.reading(new).defaulting_to(json!({"text": text}));
    assert_eq!(severity(&deploy(&mut history, "2.0.0", json!({"strict": true}), false)), None);
}

#[test]
fn a_subchart_that_starts_since_its_condition_moved_pages_until_that_is_followed() {
    let mut history = History::new(json!({"cache": {"enabled": true}}));
    let off = json!({"cache": {"enabled": false}});
    history.upgrade(off.clone());
    let mut upgrade = |values: &Value, dependencies: Value| {
        let metadata = json!({"name": "app", "version": "1.1.0", "dependencies": dependencies});
        let manifest = format!("kind: A\nruns: {dependencies}");
        let next = history.next(values.clone()).with("/chart/metadata", metadata);
        history.judge(next.with("/manifest", manifest));
        history.open_pages()
    };
    let cache = json!([{"name": "cache", "condition": "parts.cache"}]);
    let followed = json!({"parts": {"cache": false}});
    let pages = [upgrade(&off, cache.clone()), upgrade(&off, cache), upgrade(&followed, json!([]))];
    assert_eq!(pages, [1, 1, 0]);
}
