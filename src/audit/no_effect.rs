//! Supplied values that do nothing.

use super::{Case, Detail, Key, Report, Severity};
use crate::values::{is_blank, is_empty_map, leaves, same_or_absent};

/// `{}` over a default map, which reads as if it cleared the map.
pub(super) fn inspect_empty_maps(case: &Case) -> Option<Report> {
    let now = case.now;
    let empty_maps = leaves(&now.record.supplied).into_iter().filter(|(_, value)| is_empty_map(value));
    let keys = empty_maps.filter_map(|(path, supplied)| {
        let kept = now.computed(&path).filter(|kept| kept.is_object() && !is_blank(Some(kept)))?;
        Some(
            Key::new(path, Some(supplied), Some(kept)).noting("`{}` clears nothing: the chart's defaults still apply."),
        )
    });
    let keys: Vec<_> = keys.collect();
    (!keys.is_empty()).then(|| Report {
        severity: Severity::Warning,
        detail: Detail {
            summary: format!(
                "Revision {} supplies an empty map over the chart's defaults, which stay.",
                now.record.revision
            ),
            reasons: vec!["Helm merges maps key by key, and an empty map has no keys.".into()],
            advice: "To delete the defaults, supply null instead of {}. To keep them, leave the key out.".into(),
            keys,
            ..Detail::default()
        },
    })
}

/// New or changed overrides after which the same chart renders the same resources.
pub(super) fn inspect_change(case: &Case) -> Option<Report> {
    let (now, baseline) = (case.now, case.baseline?);
    if now.entry.is_rollback || now.chart() != baseline.chart() || !now.record.renders_as(&baseline.record) {
        return None;
    }
    let keys = now.overrides.iter().filter_map(|path| {
        let (before, after) = (baseline.computed(path), now.computed(path));
        let note = "No template uses it with the other values as they are.";
        (!same_or_absent(before, after)).then(|| Key::new(path.clone(), before, after).noting(note))
    });
    let keys: Vec<_> = keys.collect();
    (!keys.is_empty()).then(|| Report {
        severity: Severity::Info,
        detail: Detail {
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
        assert_eq!(history.upgrade(json!({"limits": {}, "annotations": {}})).paths(Kind::NoEffect), ["limits"]);
    }

    #[test]
    fn a_change_that_renders_the_same_is_open_until_the_value_changes_again() {
        let mut history = History::new(json!({"a": 1}));
        let mut upgrade =
            |a: u8, manifest: &str| history.judge(history.next(json!({"a": a})).with("/manifest", manifest));
        upgrade(2, "kind: A");
        assert_eq!(upgrade(3, "kind: A").paths(Kind::NoEffect), ["a"]);
        assert!(upgrade(3, "kind: A").resolved.is_empty());
        assert_eq!(upgrade(4, "kind: B").resolved.len(), 1);
    }
}
