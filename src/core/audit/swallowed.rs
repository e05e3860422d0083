//! A supplied `0` or `false` that a template takes for no value, as in `.Values.replicaCount |
//! default 1`.

use super::chart_index::ChartIndex;
use super::{Case, FindingKey, Revision, remarks};
use crate::template::{Fallback, PathReads, Substitute};
use crate::values::{Path, Segment, Value, as_text, is_blank};

pub(super) fn keys(case: &Case) -> Vec<FindingKey> {
    let now = case.now;
    let mut zeros = Vec::new();
    // A subchart reads its own section, whatever the parent's templates make of it.
    for path in now.overrides.iter().filter(|path| !now.is_in_subchart(path)) {
        if let Some(value) = now.computed(path) {
            find_zeros(path, value, &mut zeros);
        }
    }
    if zeros.is_empty() {
        return Vec::new();
    }
    let remark = |(path, zero): (Path, &Value)| {
        let reads = reads_at(now.chart_index(), &path);
        let fallback = reads.fallbacks().find(|fallback| overrules(fallback, zero, now))?;
        Some((path, note(fallback)))
    };
    remarks::keys(case, zeros.into_iter().filter_map(remark))
}

fn find_zeros<'a>(path: &Path, value: &'a Value, zeros: &mut Vec<(Path, &'a Value)>) {
    match value {
        Value::Object(map) => {
            map.iter().for_each(|(key, value)| find_zeros(&path.key(key), value, zeros))
        }
        Value::Array(list) => list
            .iter()
            .enumerate()
            .for_each(|(at, entry)| find_zeros(&path.index(at), entry, zeros)),
        _ if value == false || value.as_f64() == Some(0.0) => zeros.push((path.clone(), value)),
        _ => {}
    }
}

fn reads_at<'a>(chart_index: &'a ChartIndex, path: &Path) -> PathReads<'a> {
    path.segments().iter().fold(chart_index.reads.root(), |reads, segment| match segment {
        Segment::Key(key) => reads.key(key),
        Segment::Index(_) => reads.entry(),
    })
}

/// Whether every value that the template may use in place of `zero` contradicts it.
fn overrules(fallback: &Fallback, zero: &Value, now: &Revision) -> bool {
    let substitutes: Vec<_> =
        fallback.iter().filter_map(|substitute| printed(substitute, now)).collect();
    !substitutes.is_empty() && substitutes.iter().all(|substitute| contradicts(substitute, zero))
}

/// `None` for a value that is not set, which leaves the choice to the others.
fn printed(substitute: &Substitute, now: &Revision) -> Option<String> {
    match substitute {
        Substitute::Constant(text) => Some(text.clone()),
        Substitute::Value(path) => {
            let value = now.computed(path).filter(|value| !is_blank(Some(value)))?;
            Some(as_text(value))
        }
    }
}

/// Only a switch contradicts a switch, and an amount an amount. `existingSecret: false` does mean
/// that there is none.
fn contradicts(substitute: &str, zero: &Value) -> bool {
    if zero.is_boolean() {
        return substitute == "true";
    }
    let amount = substitute.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
    amount.parse::<f64>().is_ok_and(|amount| amount != 0.0)
}

/// It quotes neither value, since either may be sensitive.
fn note(fallback: &Fallback) -> String {
    match &fallback[..] {
        [Substitute::Value(path)] => {
            format!("A template takes this for no value, and uses {path} instead.")
        }
        _ => "A template takes this for no value, and uses its own default instead.".into(),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use crate::audit::Kind;
    use crate::audit::fixture::History;

    fn reported(template: &str) -> Vec<String> {
        let mut history =
            History::new(json!({"n": 2, "on": true, "auto": 0, "all": {"n": 3, "on": false}}));
        let supplied = json!({"n": 0, "on": false, "auto": 0, "jobs": [{"retries": 0}]});
        history
            .judge(history.next(supplied).template("templates/a.yaml", template))
            .paths(Kind::NoEffect)
    }

    #[rstest]
    #[case("{{ .Values.n | default 1 }}", "n")]
    #[case("{{ default true .Values.on }}", "on")]
    #[case(r#"{{ .Values.on | default "true" | quote }}"#, "on")]
    #[case("{{ if .Values.on | default true }}{{ end }}", "on")]
    #[case(r#"{{ .Values.n | default "25%" }}"#, "n")]
    #[case("{{ .Values.n | int | default -1 }}", "n")]
    #[case("{{ coalesce .Values.n .Values.unset 0.5 }}", "n")]
    #[case("{{ or .Values.n 1 }}", "n")]
    #[case("{{ .Values.n | default .Values.all.n }}", "n")]
    #[case("{{ .Values.n | default (.Values.unset | default 1) }}", "n")]
    #[case("{{ with .Values }}{{ $n := .n }}{{ $n | default 1 }}{{ end }}", "n")]
    #[case(r#"{{ define "t" }}{{ .v | default .d }}{{ end }}{{ include "t" (dict "v" .Values.n "d" 1) }}"#, "n")]
    #[case("{{ range .Values.jobs }}{{ .retries | default 6 }}{{ end }}", "jobs")]
    #[case("{{ if gt (int .Values.n) 1 }}{{ end }}{{ .Values.n | default 1 }}", "n")]
    fn a_zero_that_gives_way_to_another_value_is_reported(
        #[case] template: &str,
        #[case] path: &str,
    ) {
        assert_eq!(reported(template), [path]);
    }

    #[rstest]
    #[case::the_same(r#"{{ .Values.n | default 0 }}{{ .Values.n | default "0s" }}{{ .Values.on | default false }}"#)]
    #[case::the_same_from_a_value("{{ .Values.on | default .Values.all.on }}")]
    #[case::the_charts_own_zero("{{ .Values.auto | default 4 }}")]
    #[case::meant_as_none(
        r#"{{ .Values.on | default "name" }}{{ .Values.n | default .Release.Name }}"#
    )]
    #[case::text_by_then(r#"{{ .Values.n | quote | default "1" }}"#)]
    #[case::the_fallback_itself("{{ .Values.unset | default .Values.n }}")]
    #[case::a_condition("{{ if or .Values.n .Values.all.n }}{{ end }}")]
    #[case::zero_is_off("{{ if gt (int .Values.n) 0 }}{{ .Values.n | default 1 }}{{ end }}")]
    #[case::zero_is_handled(
        r#"{{ if eq (toString .Values.n) "0" }}0{{ else }}{{ .Values.n | default 1 }}{{ end }}"#
    )]
    #[case::probed(r#"{{ ternary .Values.on (.Values.on | default true) (hasKey .Values "on") }}"#)]
    fn a_zero_that_arrives_or_is_meant_as_no_value_is_not(#[case] template: &str) {
        assert_eq!(reported(template), [""; 0]);
    }

    #[test]
    fn a_default_in_the_notes_or_on_a_subcharts_value_keeps_nothing_from_arriving() {
        let mut history = History::new(json!({"n": 2, "cache": {"port": 80}}));
        let revision = history
            .next(json!({"n": 0, "cache": {"port": 0}}))
            .with("/chart/metadata", json!({"name": "app", "dependencies": [{"name": "cache"}]}))
            .template("templates/a.yaml", "{{ .Values.n }}{{ .Values.cache.port | default 80 }}")
            .template("templates/NOTES.txt", "{{ .Values.n | default 1 }}");
        assert_eq!(history.judge(revision).paths(Kind::NoEffect), [""; 0]);
    }
}
