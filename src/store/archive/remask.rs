//! Masking what only the archive still has.
//!
//! No review reaches the rows before a seam. Yet a value in them may be recognised as sensitive
//! later, so they are put through the masker whenever it may mask more. The logbook cannot
//! know a value that only those rows hold, so what is newly masked in a leaf is learned here, and
//! then masked wherever else it is quoted.

use jiff::Timestamp;
use serde_json::json;
use sqlx::AssertSqlSafe;

use super::Result;
use super::columns::patiently;
use super::step::Step;
use crate::audit::{Detail, Kind};
use crate::policy::Policy;
use crate::release::Record;
use crate::seal::{Key, Masker, Secrets, around_masks};
use crate::store::StoreError;
use crate::store::parts::Sealed;
use crate::store::sql::json_text;
use crate::values::{self, Path, Tree, Value};

const ROWS_AT_ONCE: usize = 1000;

/// A column, and what tells how to mask it.
struct Column {
    table: &'static str,
    name: &'static str,
    context: &'static str,
    mask: fn(&Masker, context: &str, text: &str) -> Option<String>,
}

const PATH: &str = "(SELECT path FROM path WHERE pk = t.path)";
const COLUMNS: [Column; 9] = [
    Column { table: "leaf", name: "value", context: PATH, mask: value },
    Column { table: "leaf", name: "supplied", context: PATH, mask: value },
    Column { table: "leaf", name: "chart_default", context: PATH, mask: value },
    Column { table: "leaf", name: "before", context: PATH, mask: value },
    Column { table: "revision", name: "description", context: "''", mask: description },
    Column { table: "revision", name: "labels", context: "''", mask: texts },
    Column { table: "revision", name: "images", context: "''", mask: texts },
    Column { table: "finding", name: "declaration", context: "''", mask: texts },
    Column { table: "finding", name: "detail", context: "kind", mask: detail },
];

impl Step<'_> {
    pub async fn mask_before_seam(&mut self, key: &Key, policy: &Policy) -> Result<()> {
        let (_, seam) = self.seam.positions.start(0);
        if !self.release.may_mask_more() || seam == 0 {
            return Ok(());
        }
        let query = sqlx::query_scalar("SELECT secrets FROM review WHERE release = ?");
        let sealed: Sealed = query.bind(self.release.pk).fetch_one(&mut *self.logbook).await?;
        let mut secrets: Secrets = sealed.open(key).map_err(StoreError::from)?;
        let release = &self.release;
        let policy = policy.for_release(&release.cluster, &release.namespace, &release.name);
        let (namespace, name) = (release.namespace.clone(), release.name.clone());

        let (mut learned, mut has_learned) = (Secrets::default(), false);
        let learn = |path: &str, json: &str| {
            if let Some(record) = record_supplying(&namespace, &name, path, json) {
                has_learned |= !learned.learn(&record, &policy).is_empty();
            }
        };
        self.mask_columns(&Masker::new(key, &secrets, &policy), learn).await?;
        if has_learned {
            secrets.absorb(learned);
            self.mask_columns(&Masker::new(key, &secrets, &policy), |_, _| {}).await?;
        }
        Ok(())
    }

    /// `on_masked_leaf` gets the path and the former JSON of each value that is masked further.
    async fn mask_columns(
        &mut self,
        masker: &Masker<'_>,
        mut on_masked_leaf: impl FnMut(&str, &str),
    ) -> Result<()> {
        for Column { table, name, context, mask } in &COLUMNS {
            let declare = format!(
                "DECLARE texts CURSOR FOR SELECT DISTINCT {context}::text, {name} FROM {table} t
                 WHERE release = $1 AND {name} IS NOT NULL"
            );
            let update = format!(
                "UPDATE {table} t SET {name} = $4 WHERE release = $1 AND {context} = $2 AND {name} = $3"
            );
            let fetch = format!("FETCH {ROWS_AT_ONCE} FROM texts");
            let declare = sqlx::query(AssertSqlSafe(declare)).bind(self.pk);
            patiently(declare.execute(&mut *self.archive)).await?;
            loop {
                let query = sqlx::query_as(AssertSqlSafe(fetch.as_str())).persistent(false);
                let rows: Vec<(String, String)> =
                    patiently(query.fetch_all(&mut *self.archive)).await?;
                for (context, old) in &rows {
                    let Some(new) = mask(masker, context, old) else { continue };
                    if *table == "leaf" {
                        on_masked_leaf(context, old);
                    }
                    let query = sqlx::query(AssertSqlSafe(update.as_str())).bind(self.pk);
                    patiently(query.bind(context).bind(old).bind(new).execute(&mut *self.archive))
                        .await?;
                }
                if rows.len() < ROWS_AT_ONCE {
                    break;
                }
            }
            patiently(sqlx::query("CLOSE texts").execute(&mut *self.archive)).await?;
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

// Each gives the text masked, if that is another.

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
