//! Supplied values that do nothing.

use super::{Case, Detail, FindingKey, Harm, Report, Revision, Severity, swallowed};
use crate::values::{is_blank, is_empty_map, leaves_where, same_or_absent};

/// One way in which a value does nothing, and the keys that it applies to.
struct Pitfall {
    keys: Vec<FindingKey>,
    what: &'static str,
    reason: &'static str,
    advice: &'static str,
}

/// Values that do nothing for as long as they are supplied.
pub(super) fn inspect_values(case: &Case) -> Option<Report> {
    let now = case.now;
    let mut pitfalls = vec![
        Pitfall {
            keys: empty_maps(now),
            what: "an empty map over the chart's defaults, which stay",
            reason: "Helm merges maps key by key, and an empty map has no keys.",
            advice: "To delete the defaults, supply null instead of {}. To keep them, leave the key out.",
        },
        Pitfall {
            keys: swallowed::keys(case),
            what: "a 0 or false that a template replaces with its own default",
            reason: "The template functions `default`, `coalesce` and `or` take 0 and false for no value.",
            advice: "Have the template test for the key with `hasKey`. Where it only prints the value, a 0 or false in quotes gets through.",
        },
    ];
    pitfalls.retain(|pitfall| !pitfall.keys.is_empty());
    if pitfalls.is_empty() {
        return None;
    }
    let what: Vec<_> = pitfalls.iter().map(|pitfall| pitfall.what).collect();
    let advice: Vec<_> = pitfalls.iter().map(|pitfall| pitfall.advice).collect();
    let detail = Detail {
        summary: format!("Revision {} supplies {}.", now.record.revision, what.join(", and ")),
        reasons: pitfalls.iter().map(|pitfall| pitfall.reason.into()).collect(),
        advice: advice.join(" "),
        keys: pitfalls.into_iter().flat_map(|pitfall| pitfall.keys).collect(),
        ..Detail::default()
    };
    Some(Report { severity: Severity::Warning, detail })
}

/// `{}` over a default map, which reads as if it cleared the map.
fn empty_maps(now: &Revision) -> Vec<FindingKey> {
    let empty_maps = leaves_where(&now.record.supplied, is_empty_map).into_iter();
    let keys = empty_maps.filter_map(|(path, supplied)| {
        let kept = now.computed(&path).filter(|kept| kept.is_object() && !is_blank(Some(kept)))?;
        let key = FindingKey::new(path, Some(supplied), Some(kept));
        Some(key.noting("`{}` clears nothing: the chart's defaults still apply."))
    });
    keys.collect()
}

/// New or changed overrides after which the same chart renders the same resources.
pub(super) fn inspect_change(case: &Case) -> Option<Report> {
    let (now, baseline) = (case.now, case.baseline?);
    if now.entry.is_rollback
        || now.chart() != baseline.chart()
        || !now.record.renders_as(&baseline.record)
    {
        return None;
    }
    let keys = now.overrides.iter().filter_map(|path| {
        let (before, after) = (baseline.computed(path), now.computed(path));
        let note = "No template uses it with the other values as they are.";
        (!same_or_absent(before, after))
            .then(|| FindingKey::new(path.clone(), before, after).noting(note))
    });
    let keys: Vec<_> = keys.collect();
    (!keys.is_empty()).then(|| Report {
        severity: Severity::Info,
        detail: Detail {
            harm: Some(Harm::None),
            summary: format!(
                "Revision {} changed supplied values, yet renders the same resources as revision {}.",
                now.record.revision, baseline.record.revision
            ),
            reasons: vec!["The chart, the manifest and the hooks are all unchanged.".into()],
            advice: "Check each key's spelling and nesting, and whether the feature that it configures is enabled."
                .into(),
            keys,
            ..Detail::default()
        },
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::audit::Kind;
    use crate::audit::fixture::History;

    #[test]
    fn an_empty_map_is_reported_only_over_defaults_that_hold_something() {
        let mut history = History::new(json!({"limits": {"memory": "1Gi"}, "annotations": {}}));
        assert_eq!(
            history.upgrade(json!({"limits": {}, "annotations": {}})).paths(Kind::NoEffect),
            ["limits"]
        );
    }

    #[test]
    fn a_change_that_renders_the_same_is_open_until_the_value_changes_again() {
        let mut history = History::new(json!({"a": 1}));
        let mut upgrade = |a: u8, manifest: &str| {
            history.judge(history.next(json!({"a": a})).with("/manifest", manifest))
        };
        upgrade(2, "kind: A");
        assert_eq!(upgrade(3, "kind: A").paths(Kind::NoEffect), ["a"]);
        assert!(upgrade(3, "kind: A").resolved.is_empty());
        assert_eq!(upgrade(4, "kind: B").resolved.len(), 1);
    }
}
