//! Masking, in place, the rows that no review derives again: those up to a logbook's horizon, and
//! those that only the archive still has.
//!
//! Their records are read twice: for what they say about the release's values, and then for the
//! values themselves. Where a record is gone or damaged, the stored text is masked further.

use std::sync::Arc;

use super::Result;
use super::either::{Argument, Either};
use super::records::root_from;
use super::sql::json_text;
use crate::audit::{Detail, Kind};
use crate::mask::{Masker, Secrets};
use crate::policy::ReleasePolicy;
use crate::release::Record;
use crate::seal::Key;
use crate::values::{Path, Tree, Value, is_leaf};

type Text = Option<String>;

impl Either<'_> {
    /// Masks the rows of `release` that lie `before` a position.
    pub async fn remask(
        &mut self,
        release: i64,
        before: i64,
        [cluster, namespace, _]: [&str; 3],
        mut secrets: Secrets,
        key: &Arc<Key>,
        policy: &ReleasePolicy<'_>,
    ) -> Result<()> {
        let sql = "SELECT id, position, record FROM revision
                   WHERE release = $1 AND position < $2 ORDER BY position";
        let revisions: Vec<(String, i64, Vec<u8>)> =
            self.all(sql, &[release.into(), before.into()]).await?;

        secrets.unmask_nothing();
        let mut previous = None;
        for (.., root) in &revisions {
            let record = self.record(key, cluster, root).await?;
            if let Some(record) = &record {
                secrets.learn_after(previous.as_ref(), record, policy);
            }
            previous = record;
        }

        let (mut previous, mut masked_up_to) = (None, -1);
        for (id, position, root) in &revisions {
            let record = self.record(key, cluster, root).await?;
            let masker = Masker::new(key, namespace, &secrets, policy);
            let masker = masker.about(previous.iter().chain(&record));
            // A leaf may be older than the first revision that is left.
            self.mask_leaves(release, [masked_up_to, *position], record.as_ref(), &masker).await?;
            self.mask_revision(id, &masker).await?;
            self.mask_findings(release, id, &masker).await?;
            (previous, masked_up_to) = (record, *position);
        }
        Ok(())
    }

    async fn record(
        &mut self,
        key: &Arc<Key>,
        cluster: &str,
        root: &[u8],
    ) -> Result<Option<Record>> {
        let stored = self.intact_records(key, cluster, &[root_from(root)]).await?.pop().flatten();
        Ok(stored.and_then(|stored| stored.record().ok()))
    }

    /// Those that begin after one position and up to another, which is that of `record`.
    async fn mask_leaves(
        &mut self,
        release: i64,
        [after, up_to]: [i64; 2],
        record: Option<&Record>,
        masker: &Masker<'_>,
    ) -> Result<()> {
        let sql = "SELECT position, path, until, (SELECT p.path FROM path p WHERE p.pk = t.path),
                          value, supplied, chart_default, before
                   FROM leaf t WHERE release = $1 AND position > $2 AND position <= $3";
        type Row = (i64, i64, Option<i64>, String, Text, Text, Text, Text);
        let rows: Vec<Row> = self.all(sql, &[release.into(), after.into(), up_to.into()]).await?;
        let computed = record.map(Record::computed);
        for (position, path_pk, until, path, value, supplied, default, before) in rows {
            let path: Path = path.parse().unwrap_or_default();
            let is_in_force = until.is_none_or(|until| until > up_to);
            let mask = |stored: &Text, source: Option<&Tree>| {
                let stored: Value = serde_json::from_str(stored.as_ref()?).ok()?;
                let original = source.filter(|_| is_in_force).and_then(|tree| path.get(tree));
                Some(json_text(
                    &masker.value(&path, original.filter(|it| is_leaf(it)).unwrap_or(&stored)),
                ))
            };
            let masked = [
                mask(&value, computed.as_ref()),
                mask(&supplied, record.map(|record| &record.supplied)),
                mask(&default, None),
                mask(&before, None),
            ];
            if masked != [value, supplied, default, before] {
                let sql =
                    "UPDATE leaf SET value = $4, supplied = $5, chart_default = $6, before = $7
                           WHERE release = $1 AND path = $2 AND position = $3";
                let key = [release, path_pk, position].map(Argument::from);
                let row: Vec<_> = key.into_iter().chain(masked.map(Argument::Text)).collect();
                self.execute(sql, &row).await?;
            }
        }
        Ok(())
    }

    async fn mask_revision(&mut self, id: &str, masker: &Masker<'_>) -> Result<()> {
        let sql = "SELECT description, labels, images FROM revision WHERE id = $1";
        let rows: Vec<(Text, Text, Text)> = self.all(sql, &[id.into()]).await?;
        for (description, labels, images) in rows {
            let masked = [
                description.as_ref().map(|text| masker.message(text)),
                texts(masker, &labels),
                texts(&masker.about([]), &images),
            ];
            if masked != [description, labels, images] {
                let sql =
                    "UPDATE revision SET description = $2, labels = $3, images = $4 WHERE id = $1";
                let row: Vec<_> =
                    [id.into()].into_iter().chain(masked.map(Argument::Text)).collect();
                self.execute(sql, &row).await?;
            }
        }
        Ok(())
    }

    async fn mask_findings(&mut self, release: i64, of: &str, masker: &Masker<'_>) -> Result<()> {
        let sql = "SELECT id, kind, declaration, detail FROM finding
                   WHERE release = $1 AND revision = (SELECT pk FROM revision WHERE id = $2)";
        let rows: Vec<(String, String, Text, String)> =
            self.all(sql, &[release.into(), of.into()]).await?;
        for (id, kind, declaration, stored) in rows {
            let masked = [
                texts(masker, &declaration),
                detail(masker, kind, &stored).or(Some(stored.clone())),
            ];
            if masked != [declaration, Some(stored)] {
                let sql = "UPDATE finding SET declaration = $2, detail = $3 WHERE id = $1";
                let row: Vec<_> =
                    [id.as_str().into()].into_iter().chain(masked.map(Argument::Text)).collect();
                self.execute(sql, &row).await?;
            }
        }
        Ok(())
    }
}

/// `json` with each text in it masked.
fn texts(masker: &Masker, json: &Text) -> Text {
    fn mask(value: &mut Value, masker: &Masker) {
        match value {
            Value::String(text) => *text = masker.known(text),
            Value::Array(list) => list.iter_mut().for_each(|value| mask(value, masker)),
            Value::Object(map) => map.values_mut().for_each(|value| mask(value, masker)),
            _ => {}
        }
    }
    let json = json.as_ref()?;
    let value: Value = serde_json::from_str(json).unwrap_or_default();
    let mut masked = value.clone();
    mask(&mut masked, masker);
    Some(if masked == value { json.clone() } else { json_text(&masked) })
}

/// `None` if masking changes nothing.
fn detail(masker: &Masker, kind: String, json: &str) -> Text {
    let detail: Detail = serde_json::from_str(json).ok()?;
    let mut masked = detail.clone();
    masked.mask(Kind::try_from(kind).ok()?, masker);
    (masked != detail).then(|| json_text(&masked))
}
