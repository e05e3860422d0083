//! Masking what only the archive still has.
//!
//! No review reaches the rows before a seam. Yet a value in them may be recognised as sensitive
//! later, so they are put through the masker whenever it may mask more.

use sqlx::AssertSqlSafe;

use super::Result;
use super::columns::patiently;
use super::step::Step;
use crate::audit::{Detail, Kind};
use crate::policy::Policy;
use crate::seal::{Key, Masker, Secrets};
use crate::store::StoreError;
use crate::store::parts::Sealed;
use crate::store::sql::json_text;
use crate::values::{Path, Value};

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
    Column { table: "revision", name: "description", context: "''", mask: text },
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
        let secrets: Secrets = sealed.open(key).map_err(StoreError::from)?;
        let release = &self.release;
        let policy = policy.for_release(&release.cluster, &release.namespace, &release.name);
        let masker = Masker::new(key, &secrets, &policy);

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
                    let Some(new) = mask(&masker, context, old) else { continue };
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

// Each gives the text masked, if that is another.

fn value(masker: &Masker, path: &str, json: &str) -> Option<String> {
    let (path, value): (Path, Value) = (path.parse().ok()?, serde_json::from_str(json).ok()?);
    Some(masker.value(&path, &value)).filter(|masked| *masked != value).map(|it| json_text(&it))
}

fn text(masker: &Masker, _: &str, text: &str) -> Option<String> {
    Some(masker.known(text)).filter(|masked| masked != text)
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
