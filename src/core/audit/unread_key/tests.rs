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
    History::new(
        json!({"replicaCount": 1, "image": {"tag": "1"}, "legacy": {}, "cache": {"maxMemory": 1}}),
    )
}

fn next(history: &History, supplied: Value) -> Fixture {
    let metadata = json!({"name": "app", "version": "1.0.0", "dependencies": [{"name": "memcached", "alias": "cache"}]});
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
fn the_key_that_was_meant_is_suggested(
    #[case] supplied: Value,
    #[case] path: &str,
    #[case] meant: &str,
) {
    assert_eq!(
        judged(supplied, |it| it),
        [format!("{path} = No template reads this key. Did you mean {meant}?")]
    );
}

#[rstest]
#[case::free_form(json!({"resources": {"limits": {"cpu": 1}}}))]
#[case::only_tested(json!({"debug": {"level": 1}}))]
#[case::read_through_tpl(json!({"domain": "a", "hosts": [{"host": "www.{{ .Values.domain }}"}]}))]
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
fn where_templates_are_not_on_record_a_slip_is_reported() {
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
        let verdict = history
            .judge(next(&history, json!({"owner": "a", "zzz": 1})).with("/chart/schema", schema));
        (
            verdict.paths(Kind::UnreadKey),
            verdict.find(Kind::UnreadKey).unwrap().detail.advice.contains("schema"),
        )
    };
    assert_eq!(outcome(&schema), (vec!["zzz".into()], false));
    assert_eq!(outcome(""), (vec!["owner".into(), "zzz".into()], true));
}

#[test]
fn it_is_one_finding_until_the_key_is_corrected_even_if_reuse_puts_it_among_the_defaults() {
    let mut history = history();
    let first = history.judge(next(&history, json!({"replica": 5})));
    let id = &first.find(Kind::UnreadKey).unwrap().id;

    let reuse =
        next(&history, json!({"replica": 5})).defaults(first.revision.computed.clone().into());
    let second = history.judge(reuse);
    assert!(second.findings.is_empty() && second.resolved.is_empty());
    assert!(history.judge(next(&history, json!({"replicaCount": 5}))).resolved.contains(id));
}

const SHOP: &str = "{{ .Values.replicaCount }} {{ .Values.image.tag }} {{ .Values.image.repository }}
    {{ toYaml .Values.resources }} {{ toYaml .Values.config }} {{ toYaml .Values.tolerations }} {{ .Values.region }}
    {{ range $key, $value := .Values.podAnnotations }}{{ $value }}{{ end }} {{ toYaml .Values.nodeSelector }}
    {{ .Values.service.port }} {{ .Values.host }} {{ .Values.workers }} {{ .Values.mode }} {{ .Values.zone }}";
const SHOP_ON_A_LIBRARY: &str = r#"{{ include "common.names.fullname" . }}"#;

/// The notes on a chart with the subchart `cache`, the library `common` and these templates.
fn shop(templates: &[&str], supplied: Value) -> Vec<String> {
    let mut history = History::new(json!({
        "replicaCount": 1, "image": {"repository": "shop", "tag": "1"}, "resources": {}, "config": {"log": 1},
        "podAnnotations": {}, "nodeSelector": {}, "tolerations": [], "region": "", "host": "", "workers": 1,
        "service": {"port": 80, "type": "ClusterIP", "sticky": true}, "storage": {"enabled": false, "size": "1Gi"},
        "withCache": false, "redis": {"install": true, "shards": 1}, "mode": "", "zone": "",
        "cache": {"server": {"service": {"type": "LoadBalancer"}, "domain": ""}, "resources": {}, "ttl": 1},
        "common": {"ingress": {"host": ""}},
    }));
    let dependencies =
        json!([{"name": "cache", "condition": "cache.enabled, withCache"}, {"name": "common"}]);
    let revision = history
        .next(supplied)
        .template("templates/a.yaml", &templates.concat())
        .with("/chart/metadata", json!({"name": "app", "version": "1.0.0", "dependencies": dependencies}))
        .with("/manifest", "---\n# Source: app/charts/cache/templates/a.yaml\ntype: ClusterIP\nhost: shown.example");
    notes(&history.judge(revision))
}

#[rstest]
#[case::section(json!({"storage": {"enabled": true, "size": "20Gi"}}), "storage")]
#[case::beside_keys_that_are_read(json!({"service": {"port": 81, "type": "NodePort"}}), "service.type")]
#[case::switched_off(json!({"service": {"sticky": false}}), "service.sticky")]
fn an_override_of_a_default_that_no_template_reads_is_reported(
    #[case] supplied: Value,
    #[case] path: &str,
) {
    let note = format!("{path} = The chart's defaults have this key, but no template reads it.");
    assert_eq!(shop(&[SHOP], supplied), [note]);
}

#[rstest]
#[case::restated(json!({"service": {"type": "ClusterIP"}}))]
#[case::condition(json!({"withCache": true}))]
#[case::disabled_dependency(json!({"redis": {"install": false, "shards": 3}}))]
#[case::disabled_from_outside(json!({"global": {"redis": {"enabled": false}}, "redis": {"shards": 3}}))]
#[case::disabled_by_a_tag(json!({"tags": {"backends": false}, "redis": {"shards": 3}}))]
#[case::subchart(json!({"cache": {"ttl": 3}}))]
#[case::anchor(json!({"service": {"type": "shown.example"}}))]
#[case::read_through_tpl(json!({"service": {"type": "NodePort"}, "host": "{{ .Values.service.type }}"}))]
fn a_default_that_may_have_a_use_is_left_alone(#[case] supplied: Value) {
    assert_eq!(shop(&[SHOP, "{{ tpl .Values.host . }}"], supplied), [""; 0]);
}

#[rstest]
#[case(json!({"resources": {"image": {"tag": "2"}}}), "resources.image", "image")]
#[case(json!({"resources": {"limits": {"replicaCount": 2}}}), "resources.limits.replicaCount", "replicaCount")]
#[case(json!({"resources": {"limits": {"requests": {"cpu": 1}}}}), "resources.limits.requests", "resources.requests")]
#[case(json!({"podAnnotations": {"nodeSelector": {"a": "b"}}}), "podAnnotations.nodeSelector", "nodeSelector")]
#[case(json!({"config": {"image": {"repository": "a", "tag": "2"}}}), "config.image", "image")]
#[case(json!({"cache": {"resources": {"ttl": 2}}}), "cache.resources.ttl", "cache.ttl")]
fn a_key_that_strayed_into_a_map_rendered_whole_is_reported(
    #[case] supplied: Value,
    #[case] path: &str,
    #[case] home: &str,
) {
    let verdict =
        "This key is probably indented too far, and is only copied with the map around it.";
    assert_eq!(shop(&[SHOP], supplied), [format!("{path} = {verdict} Did you mean {home}?")]);
}

#[rstest]
#[case::printed_without_its_name(json!({"resources": {"resources": {"limits": {"cpu": 1}}}}))]
#[case::label(json!({"nodeSelector": {"region": "eu"}}))]
#[case::setting(json!({"config": {"workers": 3, "service": {"port": 1}, "resources": {"limits": {"cpu": 1}}}}))]
#[case::field(json!({"tolerations": [{"key": "a", "value": "b"}]}))]
fn a_key_that_may_belong_in_a_map_rendered_whole_is_left_alone(#[case] supplied: Value) {
    assert_eq!(shop(&[SHOP], supplied), [""; 0]);
}

#[rstest]
#[case::for_a_subchart(
    json!({"server": {"service": {"type": "ClusterIP"}}}),
    "server = Probably no template reads this key. Did you mean cache.server?"
)]
#[case::cut_short(json!({"replicas": 2}), "replicas = Probably no template reads this key. Did you mean replicaCount?")]
#[case::not_rendered(json!({"gateway": "pay.example"}), "gateway = Probably no template reads this key.")]
#[case::inside_a_subchart(
    json!({"cache": {"domain": "pay.example"}}),
    "cache.domain = Probably no template reads this key. Did you mean cache.server.domain?"
)]
fn a_call_to_a_library_does_not_silence_the_rest(#[case] supplied: Value, #[case] note: &str) {
    assert_eq!(shop(&[SHOP, SHOP_ON_A_LIBRARY], supplied), [note]);
}

#[rstest]
#[case::conventional(json!({"nameOverride": "till", "commonLabels": {"a": "team"}, "global": {"host": "pay.example"}}))]
#[case::rendered(json!({"gateway": "shown.example"}))]
#[case::no_text(json!({"retries": 3}))]
#[case::among_the_defaults(json!({"storage": {"enabled": true, "size": "20Gi"}}))]
#[case::through_the_librarys_tpl(json!({"gateway": "pay.example", "host": "{{ .Values.gateway }}"}))]
fn a_key_that_a_library_may_read_is_left_alone(#[case] supplied: Value) {
    assert_eq!(shop(&[SHOP, SHOP_ON_A_LIBRARY], supplied), [""; 0]);
}

#[test]
fn a_library_that_renders_everything_may_read_any_key() {
    let supplied = json!({"gateway": "pay.example", "ingress": {"host": "pay.example"}, "ttl": 2});
    assert_eq!(shop(&[SHOP_ON_A_LIBRARY], supplied), [""; 0]);
}

#[test]
fn an_umbrella_without_templates_reads_nothing_for_its_subcharts() {
    let note = "ttl = Probably no template reads this key. Did you mean cache.ttl?";
    assert_eq!(shop(&[], json!({"ttl": 2})), [note]);
}
