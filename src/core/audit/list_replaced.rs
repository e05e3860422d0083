//! A supplied list that dropped entries of the default list. Helm merges maps, but never lists.

use super::{Case, Detail, FindingKey, Report, Severity};
use crate::text::count;
use crate::values::missing_entries;

pub(super) fn inspect(case: &Case) -> Option<Report> {
    let now = case.now;
    let keys = now.overrides.iter().filter_map(|path| {
        let (default, supplied) = (now.default(path)?, now.supplied(path)?);
        // An empty list is how one clears the default on purpose.
        let (defaults, entries) =
            (default.as_array()?, supplied.as_array().filter(|entries| !entries.is_empty())?);
        let dropped = missing_entries(defaults, entries).len();
        let note = format!(
            "Drops {dropped} of the {} in the chart's list.",
            count(defaults.len(), "item")
        );
        (dropped > 0)
            .then(|| FindingKey::new(path.clone(), Some(default), Some(supplied)).noting(note))
    });
    let keys: Vec<_> = keys.collect();
    (!keys.is_empty()).then(|| Report {
        severity: Severity::Info,
        detail: Detail {
            // No count and no path: keys that an earlier finding covers are taken out afterwards.
            summary: format!(
                "Revision {} supplies a list that drops entries of the chart's default.",
                now.record.revision
            ),
            reasons: vec!["Helm replaces a list whole; it never merges or appends.".into()],
            advice: "If you meant to add entries, repeat the chart's own in your list.".into(),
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
    fn it_is_one_finding_for_as_long_as_the_list_drops_entries() {
        let mut history = History::new(json!({"ports": [{"name": "http"}, {"name": "grpc"}]}));
        assert_eq!(
            history.upgrade(json!({"ports": [{"name": "http"}]})).paths(Kind::ListReplaced),
            ["ports"]
        );
        assert!(history.upgrade(json!({"ports": [{"name": "http"}], "a": 1})).findings.is_empty());
        assert_eq!(
            history
                .upgrade(
                    json!({"ports": [{"name": "grpc"}, {"name": "http"}, {"name": "x"}], "a": 1})
                )
                .resolved
                .len(),
            1
        );
    }

    #[test]
    fn clearing_a_list_is_no_surprise() {
        assert!(
            History::new(json!({"ports": [80]})).upgrade(json!({"ports": []})).findings.is_empty()
        );
    }
}
