use base64::Engine;
use rstest::rstest;
use serde_json::json;

use crate::audit::fixture::History;
use crate::audit::{Kind, Verdict};
use crate::release::base64;
use crate::release::fixture::Fixture;
use crate::values::Value;

const TEMPLATE: &str = "{{ .Values.replicaCount }} {{ .Values.image.tag }} {{ toYaml .Values.resources }}
    {{ with .Values.settings }}{{ .profile }} {{ .timeout }}{{ end }} {{ if .Values.debug }}{{ end }}
    {{ range .Values.hosts }}{{ tpl .host $ }}{{ end }} {{ .Values.redis.port }}";

fn history() -> History {
    History::new(json!({"replicaCount": 1, "image": {"tag": "1"}, "legacy": {}, "cache": {"maxMemory": 1}}))
}

fn next(history: &History, supplied: Value) -> Fixture {
    let metadata =
        json!({"name": "app", "version": "1.0.0", "dependencies": [{"name": "memcached", "alias": "cache"}]});
    let manifest = "---\n# Source: app/charts/vendored/templates/a.yaml\nkind: A\nmaxMemoryX: 1";
    history
        .next(supplied)
        .template("templates/a.yaml", TEMPLATE)
        .with("/chart/metadata", metadata)
        .with("/manifest", manifest)
}

fn notes(verdict: &Verdict) -> Vec<String> {
    let keys = verdict.find(Kind::UnreadKey).into_iter().flat_map(|finding| &finding.detail.keys);
    keys.map(|key| format!("{} = {}", key.path, key.note.as_deref().unwrap())).collect()
}

fn judged(supplied: Value, adjust: impl FnOnce(Fixture) -> Fixture) -> Vec<String> {
    let mut history = history();
    notes(&history.judge(adjust(next(&history, supplied))))
}

#[rstest]
#[case::misspelled(json!({"image": {"tga": "2"}}), "image.tga", "image.tag")]
#[case::snake_case(json!({"replica_count": 2}), "replica_count", "replicaCount")]
#[case::shortened(json!({"replicas": 2}), "replicas", "replicaCount")]
#[case::under_the_charts_name(json!({"app": {"image": {"tag": "2"}}}), "app", "image.tag")]
#[case::indented_too_far(json!({"image": {"replicaCount": 2}}), "image.replicaCount", "replicaCount")]
#[case::not_indented(json!({"tag": "2"}), "tag", "image.tag")]
#[case::written_as_for_set(json!({"image.tag": "2"}), r"image\.tag", "image.tag")]
#[case::renamed(json!({"config": {"profile": "a", "timeout": 1}}), "config", "settings")]
fn the_key_that_was_meant_is_suggested(#[case] supplied: Value, #[case] path: &str, #[case] meant: &str) {
    assert_eq!(judged(supplied, |it| it), [format!("{path} = No template reads this key. Did you mean {meant}?")]);
}

#[rstest]
#[case::free_form(json!({"resources": {"limits": {"cpu": 1}}}))]
#[case::only_tested(json!({"debug": {"level": 1}}))]
#[case::read_through_tpl(json!({"domain": "a", "hosts": [{"host": "www.{{ .Values.domain }}"}]}))]
#[case::among_the_defaults(json!({"legacy": {"mode": 1}}))]
#[case::subchart(json!({"cache": {"shards": 4}, "global": {"zone": "a"}, "tags": {"extras": true}}))]
#[case::rendered_by_a_subchart(json!({"cache": {"maxMemoryX": 4}}))]
#[case::beside_the_key_it_resembles(json!({"cache": {"maxMemory": 4, "maxMemry": 4}}))]
#[case::disabled_dependency(json!({"redis": {"enabled": false, "shards": 4}}))]
#[case::undeclared_subchart(json!({"vendored": {"shards": 4}}))]
#[case::anchors(json!({"x-common": {"a": 1}}))]
#[case::nothing(json!({"unused": null, "empty": {}}))]
fn a_key_that_may_be_read_is_left_alone(#[case] supplied: Value) {
    assert_eq!(judged(supplied, |it| it), [""; 0]);
}

#[test]
fn where_templates_are_not_on_record_only_a_slip_is_reported() {
    let supplied = json!({"nameOverride": "a", "replicaCuont": 2, "cache": {"maxMemry": 2}});
    assert_eq!(
        judged(supplied, |it| it.template("templates/b.yaml", r#"{{ include "common.name" . }}"#)),
        [
            "cache.maxMemry = Probably no template reads this key. Did you mean cache.maxMemory?",
            "replicaCuont = Probably no template reads this key. Did you mean replicaCount?",
        ]
    );
}

#[test]
fn a_key_in_a_list_entry_is_reported_on_the_list() {
    assert_eq!(
        judged(json!({"hosts": [{"host": "a"}, {"hots": "b"}]}), |it| it),
        ["hosts = hosts[1].hots: No template reads this key. Did you mean hosts[1].host?"]
    );
}

#[test]
fn a_schema_vouches_for_its_keys_and_is_advised_only_where_there_is_none() {
    let schema = base64().encode(json!({"properties": {"owner": {}}}).to_string());
    let outcome = |schema: &str| {
        let mut history = history();
        let verdict = history.judge(next(&history, json!({"owner": "a", "zzz": 1})).with("/chart/schema", schema));
        (verdict.paths(Kind::UnreadKey), verdict.find(Kind::UnreadKey).unwrap().detail.advice.contains("schema"))
    };
    assert_eq!(outcome(&schema), (vec!["zzz".into()], false));
    assert_eq!(outcome(""), (vec!["owner".into(), "zzz".into()], true));
}

#[test]
fn it_is_one_finding_until_the_key_is_corrected_even_if_reuse_puts_it_among_the_defaults() {
    let mut history = history();
    let first = history.judge(next(&history, json!({"replica": 5})));
    let id = &first.find(Kind::UnreadKey).unwrap().id;

    let reuse = next(&history, json!({"replica": 5})).defaults(first.revision.computed.clone().into());
    let second = history.judge(reuse);
    assert!(second.findings.is_empty() && second.resolved.is_empty());
    assert!(history.judge(next(&history, json!({"replicaCount": 5}))).resolved.contains(id));
}
