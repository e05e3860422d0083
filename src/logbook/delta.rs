//! One difference, with what a reader needs to make sense of it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use similar::TextDiff;
use utoipa::ToSchema;

use super::Source;
use crate::mask::holds_mask;
use crate::values::{Change, Difference, ENTRY_NAMES, Path, Segment, Tree, Value, diff, diff_at};
use crate::words::words;

const LINES_OF_CONTEXT: usize = 2;
/// After this, a line diff is still right but no longer the shortest.
const PATIENCE: Duration = Duration::from_millis(500);

/// A side on which the path is absent reads null.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Delta {
    /// In a diff of manifests, `Kind/name`. The path is empty where the whole resource came or
    /// went.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    pub path: Path,
    pub change: Change,
    pub before: Value,
    pub after: Value,
    /// Only for computed values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// The name of the list entry that the path leads into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub type_change: Option<TypeChange>,
    /// For a text of several lines, those that differ.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hunks: Vec<Hunk>,
    /// Between two releases: the sides may be the same behind their masks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_uncertain: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct TypeChange {
    pub before: ValueType,
    pub after: ValueType,
}

words! {
    pub enum ValueType {
        Boolean = "boolean",
        Number = "number",
        String = "string",
        List = "list",
        Map = "map",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Hunk {
    /// Where it begins in each text, counting from 1.
    pub before_line: usize,
    pub after_line: usize,
    /// Each begins with `-`, `+` or a space.
    pub lines: Vec<String>,
}

impl Delta {
    /// By how the path is written, since the root comes back from JSON as an empty key.
    pub fn is_whole_resource(&self) -> bool {
        self.resource.is_some() && self.path.to_string().is_empty()
    }

    /// Its path, with the name of the entry that it leads into.
    pub fn label(&self) -> String {
        let entry = self.entry.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        format!("{}{entry}", self.path)
    }

    /// The differences at and below `at`, where `before` and `after` stand.
    pub(super) fn all(at: &Path, before: Option<&Value>, after: Option<&Value>) -> Vec<Self> {
        let earlier =
            |path: &Path| Segment::follow(path.segments().strip_prefix(at.segments())?, before?);
        let differences = diff_at(at, before, after).into_iter();
        differences.map(|difference| Self::explain(difference, earlier)).collect()
    }

    pub(super) fn between(before: &Tree, after: Tree) -> Vec<Self> {
        let differences = diff(before, &after).into_iter();
        differences.map(|difference| Self::explain(difference, |path| path.get(before))).collect()
    }

    /// `earlier` finds what stood at a path.
    fn explain<'a>(difference: Difference, earlier: impl Fn(&Path) -> Option<&'a Value>) -> Self {
        Self { entry: entry_name(&difference, earlier), ..difference.into() }
    }

    /// False between null, `{}` and absent. Helm's versions disagree about which nulls survive the
    /// merge, and so about which maps end up empty. But none merges inside a list, where `[{}]` is
    /// far from `[]`.
    pub(super) fn has_substance(&self) -> bool {
        fn is_nothing(value: &Value) -> bool {
            value.is_null() || value.as_object().is_some_and(|map| map.values().all(is_nothing))
        }
        let is_in_list = self.path.segments().iter().any(|it| matches!(it, Segment::Index(_)));
        is_in_list || !is_nothing(&self.before) || !is_nothing(&self.after)
    }
}

impl From<Difference> for Delta {
    fn from(Difference { path, change, before, after }: Difference) -> Self {
        let types = ValueType::of(&before)
            .zip(ValueType::of(&after))
            .filter(|(before, after)| before != after);
        let type_change = types.map(|(before, after)| TypeChange { before, after });
        let texts = before.as_str().zip(after.as_str());
        let hunks = texts.map(|(old, new)| Hunk::between(old, new)).unwrap_or_default();
        Self {
            resource: None,
            path,
            change,
            before,
            after,
            source: None,
            entry: None,
            type_change,
            hunks,
            is_uncertain: false,
        }
    }
}

impl ValueType {
    /// A mask may stand for a number as well as for a string.
    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Null => None,
            Value::Bool(_) => Some(Self::Boolean),
            Value::Number(_) => Some(Self::Number),
            Value::String(_) => Some(Self::String).filter(|_| !holds_mask(value)),
            Value::Array(_) => Some(Self::List),
            Value::Object(_) => Some(Self::Map),
        }
    }
}

/// An index counts in the earlier list, except that of an entry that was added.
fn entry_name<'a>(
    difference: &Difference,
    earlier: impl Fn(&Path) -> Option<&'a Value>,
) -> Option<String> {
    let steps = difference.path.segments();
    let last_index = steps.iter().rposition(|step| matches!(step, Segment::Index(_)))?;
    let entry = match difference.change {
        Change::Added if last_index + 1 == steps.len() => &difference.after,
        _ => earlier(&difference.path.prefix(last_index + 1))?,
    };
    ENTRY_NAMES.into_iter().find_map(|field| entry[field].as_str()).map(str::to_owned)
}

impl Hunk {
    /// None unless one of the texts has several lines.
    pub fn between(before: &str, after: &str) -> Vec<Self> {
        if !before.trim_end().contains('\n') && !after.trim_end().contains('\n') {
            return Vec::new();
        }
        // Splitting by hand keeps a final line break or a carriage return visible as a difference.
        let [old, new] = [before, after].map(|text| text.split('\n').collect::<Vec<_>>());
        let ends_alike = usize::from(before.ends_with('\n') && after.ends_with('\n'));
        let (old, new) = (&old[..old.len() - ends_alike], &new[..new.len() - ends_alike]);
        let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(old, new);
        let hunk = |operations: Vec<similar::DiffOp>| {
            let lines = operations.iter().flat_map(|operation| diff.iter_changes(operation));
            let lines = lines.map(|line| format!("{}{}", line.tag(), line.value()));
            let first = operations.first()?;
            Some(Self {
                before_line: first.old_range().start + 1,
                after_line: first.new_range().start + 1,
                lines: lines.collect(),
            })
        };
        diff.grouped_ops(LINES_OF_CONTEXT).into_iter().filter_map(hunk).collect()
    }
}
