//! Masking, in place, the rows that no review derives again: those up to a logbook's horizon, and
//! those that only the archive still has.
//!
//! A value that only those rows hold is not among the release's known secrets. So what is newly
//! masked in a leaf is learned here, and then masked wherever else it is quoted.

use jiff::Timestamp;
use serde_json::json;

use super::Result;
use super::either::Either;
use super::sql::json_text;
use crate::audit::{Detail, Kind};
use crate::policy::Policy;
use crate::release::Record;
use crate::seal::{Key, Masker, Secrets, around_masks};
use crate::values::{self, Path, Tree, Value};

const POSITIONS_AT_ONCE: i64 = 64;

/// Gives a text masked, if that is another. The context is a path, or a finding's kind.
type Mask = fn(&Masker, context: &str, text: &str) -> Option<String>;

struct Table {
    name: &'static str,
    /// Selects a position, a key, a context and four texts, as `t`.
    select: &'static str,
    /// Finds a row by that position (`$2`) and key (`$3`).
    key: &'static str,
    columns: &'static [(&'static str, Mask)],
}

type Row = (i64, String, String, Text, Text, Text, Text);
type Text = Option<String>;

const TABLES: [Table; 3] = [
    Table {
        name: "leaf",
        select: "SELECT t.position, CAST(t.path AS text), p.path, value, supplied, chart_default,
                        before FROM leaf t JOIN path p ON p.pk = t.path",
        key: "position = $2 AND path = CAST($3 AS bigint)",
        columns: &[
            ("value", value),
            ("supplied", value),
            ("chart_default", value),
            ("before", value),
        ],
    },
    Table {
        name: "revision",
        select: "SELECT position, id, '', description, labels, images, NULL FROM revision t",
        key: "id = $3",
        columns: &[("description", description), ("labels", texts), ("images", texts)],
    },
    Table {
        name: "finding",
        select: "SELECT t.position, f.id, kind, declaration, detail, NULL, NULL
                 FROM revision t JOIN finding f ON (f.release, f.revision) = (t.release, t.pk)",
        key: "id = $3",
        columns: &[("declaration", texts), ("detail", detail)],
    },
];

impl Either<'_> {
    /// Masks the rows of `release` that lie `before` a position.
    pub async fn remask(
        &mut self,
        release: i64,
        before: i64,
        [cluster, namespace, name]: [&str; 3],
        mut secrets: Secrets,
        key: &Key,
        policy: &Policy,
    ) -> Result<()> {
        let policy = policy.for_release(cluster, namespace, name);
        let (mut learned, mut has_learned) = (Secrets::default(), false);
        let learn = |path: &str, json: &str| {
            if let Some(record) = record_supplying(namespace, name, path, json) {
                has_learned |= !learned.learn(&record, &policy).is_empty();
            }
        };
        self.mask_rows(release, before, &Masker::new(key, &secrets, &policy), learn).await?;
        if has_learned {
            secrets.absorb(learned);
            let masker = Masker::new(key, &secrets, &policy);
            self.mask_rows(release, before, &masker, |_, _| {}).await?;
        }
        Ok(())
    }

    /// `on_masked_leaf` gets the path and the former JSON of each value that is masked further.
    async fn mask_rows(
        &mut self,
        release: i64,
        before: i64,
        masker: &Masker<'_>,
        mut on_masked_leaf: impl FnMut(&str, &str),
    ) -> Result<()> {
        let first = "SELECT min(position) FROM revision WHERE release = $1";
        let first = self.number(first, &[release.into()]).await?.unwrap_or(before);
        for from in (first..before).step_by(POSITIONS_AT_ONCE as usize) {
            let range = [release.into(), from.into(), before.min(from + POSITIONS_AT_ONCE).into()];
            for Table { name, select, key, columns } in &TABLES {
                let select = format!(
                    "{select} WHERE t.release = $1 AND t.position >= $2 AND t.position < $3"
                );
                for (position, id, context, a, b, c, d) in self.all::<Row>(&select, &range).await? {
                    for ((column, mask), old) in columns.iter().zip([a, b, c, d]) {
                        let Some(old) = old else { continue };
                        let Some(new) = mask(masker, &context, &old) else { continue };
                        if *name == "leaf" {
                            on_masked_leaf(&context, &old);
                        }
                        let update =
                            format!("UPDATE {name} SET {column} = $4 WHERE release = $1 AND {key}");
                        let row = [
                            release.into(),
                            position.into(),
                            id.as_str().into(),
                            new.as_str().into(),
                        ];
                        self.execute(&update, &row).await?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// A record with nothing but the value `json` at `path`, since [`Secrets`] learns from records.
fn record_supplying(namespace: &str, name: &str, path: &str, json: &str) -> Option<Record> {
    let mut supplied = Tree::new();
    values::insert(&mut supplied, &path.parse().ok()?, serde_json::from_str(json).ok()?);
    let time = Timestamp::now();
    let record = json!({
        "name": name,
        "namespace": namespace,
        "version": 1,
        "info": {"first_deployed": time, "last_deployed": time, "status": "deployed"},
        "chart": {"metadata": {"name": name}},
        "config": supplied,
    });
    Record::parse(record.to_string().as_bytes()).ok()
}

fn value(masker: &Masker, path: &str, json: &str) -> Option<String> {
    let (path, value): (Path, Value) = (path.parse().ok()?, serde_json::from_str(json).ok()?);
    Some(masker.value(&path, &value)).filter(|masked| *masked != value).map(|it| json_text(&it))
}

/// As in a review, short values count too. Masks stay whole, though such a value may stand in one.
fn description(masker: &Masker, _: &str, text: &str) -> Option<String> {
    let masker = masker.for_rendered(&[]);
    let (mut masked, mut copied_until) = (String::new(), 0);
    for piece in around_masks(text) {
        let start = piece.as_ptr().addr() - text.as_ptr().addr();
        masked += &text[copied_until..start];
        masked += &masker.known(piece);
        copied_until = start + piece.len();
    }
    (masked != text).then_some(masked)
}

fn texts(masker: &Masker, _: &str, json: &str) -> Option<String> {
    fn mask(value: &mut Value, masker: &Masker) {
        match value {
            Value::String(text) => *text = masker.known(text),
            Value::Array(list) => list.iter_mut().for_each(|value| mask(value, masker)),
            Value::Object(map) => map.values_mut().for_each(|value| mask(value, masker)),
            _ => {}
        }
    }
    let value: Value = serde_json::from_str(json).ok()?;
    let mut masked = value.clone();
    mask(&mut masked, masker);
    (masked != value).then(|| json_text(&masked))
}

fn detail(masker: &Masker, kind: &str, json: &str) -> Option<String> {
    let detail: Detail = serde_json::from_str(json).ok()?;
    let mut masked = detail.clone();
    masked.mask(Kind::try_from(kind.to_owned()).ok()?, masker);
    (masked != detail).then(|| json_text(&masked))
}
