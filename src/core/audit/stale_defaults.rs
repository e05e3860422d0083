//! `--reuse-values` with another chart, whose own defaults Helm then ignores.

use super::{Case, ControllerKind, Detail, FindingKey, Report, Revision, Severity};
use crate::values::{Tree, is_blank, leaves, same_or_absent};

pub(super) fn inspect(case: &Case) -> Option<Report> {
    let now = case.now;
    let stale = &now.source.defaults;
    if !now.source.is_reused || stale.chart == now.chart() {
        return None;
    }
    let (keys, knowledge) = match case.defaults.of(now.chart()) {
        Some(defaults) => (
            Some(missed_defaults(now, defaults)).filter(|keys| !keys.is_empty())?,
            "Another revision ran this chart, so its defaults are known.",
        ),
        None => (
            undefined_keys(now),
            "The new chart's defaults are in no record, so a default that it changed cannot be named.",
        ),
    };
    let controller = now.entry.controller.as_ref().map(|controller| controller.kind);
    let setting = match controller {
        None => "`helm upgrade --reuse-values`",
        Some(ControllerKind::Terraform) => "`reuse_values`",
        Some(ControllerKind::Flux) => "`upgrade.preserveValues`",
        Some(_) => "the setting that reuses values",
    };
    let advice = match controller.map(ControllerKind::place_of_values) {
        Some(place) => format!("Put all that is to stay in {place}, and turn off {setting}."),
        None => "Upgrade again with --reset-then-reuse-values, which keeps your values and takes the new defaults."
            .into(),
    };
    Some(Report {
        severity: Severity::Warning,
        detail: Detail {
            summary: format!(
                "Revision {} runs chart {} on the defaults of chart {}.",
                now.record.revision, now.record.chart.metadata.version, stale.chart_version
            ),
            reasons: vec![
                format!(
                    "Its defaults are an earlier revision's computed values: probably {setting}."
                ),
                knowledge.into(),
            ],
            advice,
            keys,
            ..Detail::default()
        },
    })
}

/// The chart's true `defaults` that would be in force without the reuse.
fn missed_defaults(now: &Revision, defaults: &Tree) -> Vec<FindingKey> {
    let missed = leaves(defaults).into_iter().filter(|(path, default)| {
        let is_overridden =
            (1..=path.segments().len()).any(|length| now.overrides.contains(&path.prefix(length)));
        let in_force = now.computed(path);
        let agrees = same_or_absent(Some(default), in_force)
            || (is_blank(Some(default)) && (default.is_object() || is_blank(in_force)));
        !is_overridden && now.supplied(path).is_none() && !agrees
    });
    let key = |(path, default)| {
        let in_force = now.computed(&path);
        FindingKey::new(path, Some(default), in_force).noting("The chart's default was ignored.")
    };
    missed.map(key).collect()
}

/// If the chart's true defaults are not known, the keys that its templates read and nothing defines
/// hint at them.
fn undefined_keys(now: &Revision) -> Vec<FindingKey> {
    let undefined = now
        .chart_index()
        .undefined(&now.computed)
        .into_iter()
        .filter(|path| now.default(path).is_none());
    let note = "The templates read this key and nothing defines it, so the new chart may have a default for it.";
    undefined.map(|path| FindingKey::new(path, None, None).noting(note)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::audit::fixture::History;
    use crate::audit::{Controller, ControllerKind, Kind};

    #[test]
    fn the_missed_defaults_are_named_when_another_revision_showed_them() {
        let (old, new) = (
            json!({"replicas": 1, "timeout": 5}),
            json!({"replicas": 1, "timeout": 9, "probe": true}),
        );
        let supplied = json!({"replicas": 6});
        let mut history = History::new(old);
        history.judge(
            history
                .next(supplied.clone())
                .defaults(new.clone())
                .with("/chart/metadata/version", "2.0.0"),
        );
        history.upgrade(supplied.clone());

        let reuse = history.reusing(supplied.clone()).with("/chart/metadata/version", "2.0.0");
        assert_eq!(history.judge(reuse).paths(Kind::StaleDefaults), ["probe", "timeout"]);

        let again = history.reusing(supplied.clone()).with("/chart/metadata/version", "2.0.0");
        assert!(history.judge(again).findings.is_empty());

        let reset = history.next(supplied).defaults(new).with("/chart/metadata/version", "2.0.0");
        assert_eq!(history.judge(reset).resolved.len(), 1);
    }

    #[test]
    fn otherwise_the_keys_that_the_new_templates_read_in_vain_are_named() {
        let mut history = History::new(json!({"replicas": 1, "pdb": {}}));
        history.upgrade(json!({"replicas": 6}));
        let template = "{{ .Values.replicas }} {{ .Values.pdb.min }} {{ .Values.probe.path }}";
        let reuse = history.reusing(json!({"replicas": 6})).template("templates/a.yaml", template);
        assert_eq!(history.judge(reuse).paths(Kind::StaleDefaults), ["probe"]);
    }

    #[test]
    fn flux_is_told_its_own_setting() {
        let mut history = History::new(json!({"replicas": 1}));
        history.upgrade(json!({"replicas": 6}));
        let reuse = history.reusing(json!({"replicas": 6}));
        let reuse = reuse.template("templates/a.yaml", "{{ .Values.probe.path }}");
        let verdict = history.judge_as(reuse, |entry| {
            let kind = ControllerKind::Flux;
            entry.controller = Some(Controller { kind, namespace: None, name: None });
        });
        let advice = &verdict.find(Kind::StaleDefaults).unwrap().detail.advice;
        assert!(advice.ends_with("turn off `upgrade.preserveValues`."), "{advice}");
    }

    #[test]
    fn reuse_on_the_same_chart_is_fine() {
        let mut history = History::new(json!({"replicas": 1, "tag": "a"}));
        history.upgrade(json!({"replicas": 6}));
        assert!(
            history.judge(history.reusing(json!({"replicas": 6, "tag": "b"}))).findings.is_empty()
        );
    }
}
