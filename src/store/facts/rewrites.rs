//! Noticing that someone has changed the values in a record. `helm get values` and the next
//! `--reuse-values` then give other values than were deployed, and no revision shows it.

use super::{Known, Observation, Result, Stamp, Transaction};
use crate::release::Record;
use crate::seal::{ContentId, Key};
use crate::store::acts::Signed;
use crate::store::either::Either;
use crate::store::sql::json_text;
use crate::text::{enumerate, hex};
use crate::timeline::EventKind;
use crate::values::{Change, Difference, Tree, Value, diff, is_empty_map};

/// An observation whose values are not those that were last seen in its revision.
pub(super) struct Suspect<'a> {
    observation: &'a Observation,
    hash: String,
    /// The record that is kept.
    root: ContentId,
}

impl Known {
    pub(super) fn take_values<'a>(
        &mut self,
        observation: &'a Observation,
        key: &Key,
    ) -> Option<Suspect<'a>> {
        let hash = hex(&key.name(json_text(&observation.supplied).as_bytes()));
        let has_changed = self.supplied.replace(hash.clone()).as_ref() != Some(&hash);
        let root = self.record.as_slice().try_into().ok().filter(|_| has_changed)?;
        Some(Suspect { observation, hash, root })
    }
}

impl Transaction {
    pub(super) async fn note_rewrite(&mut self, suspect: Suspect<'_>) -> Result<()> {
        let Suspect { observation, hash, root } = suspect;
        let query = sqlx::query("UPDATE revision SET supplied = ? WHERE id = ?");
        query.bind(hash).bind(observation.id()).execute(&mut *self.sql).await?;

        let kept = Either::Logbook(&mut self.sql).intact_records(&self.key, "", &[root]).await?;
        let kept = kept.into_iter().flatten().find_map(|stored| stored.record().ok());
        let both = kept.zip(Record::parse(&observation.record.json).ok());
        let sql = "SELECT EXISTS (SELECT 1 FROM revision r JOIN revision later USING (release)
                                  WHERE r.id = ? AND later.deployed_at > r.deployed_at)";
        let query = sqlx::query_scalar(sql).bind(observation.id());
        let is_followed = query.fetch_one(&mut *self.sql).await?;
        let edits =
            both.map(|(kept, seen)| edits_by_hand(&kept.supplied, &seen.supplied, is_followed));
        let Some(edits) = edits.filter(|edits| !edits.is_empty()) else { return Ok(()) };

        // The same edits are one event, whatever Helm does to the record afterwards.
        let content: Vec<_> = edits.iter().map(|edit| (&edit.path, &edit.after)).collect();
        let unique = hex(&self.key.name(json_text(&(observation.id(), content)).as_bytes()));
        let reason = format!(
            "Its values were changed in place, at {}. The logbook keeps those that it saw first.",
            enumerate(edits.iter().map(|edit| &edit.path), 5)
        );
        let [_, namespace, name] = observation.release().map(String::from);
        let (kind, reason) = (EventKind::Rewrite.as_str().into(), Some(reason));
        // Its time is left out, so that the id is the same whenever it is noticed.
        let event = Signed { namespace, name, kind, reason, ..Signed::default() };
        let sql = "INSERT OR IGNORE INTO event (id, release, revision, kind, at, reason)
                   SELECT ?, release, pk, ?, ?, ? FROM revision WHERE id = ?";
        let query =
            sqlx::query(sql).bind(event.id(&self.key, &unique)).bind(event.kind).bind(Stamp::now());
        query.bind(event.reason).bind(observation.id()).execute(&mut *self.sql).await?;
        Ok(())
    }
}

/// Helm itself rounds large integers, which compare as equal, and writes the nulls of
/// `--reuse-values --set x=null` into the revision before.
fn edits_by_hand(kept: &Tree, seen: &Tree, is_followed: bool) -> Vec<Difference> {
    let is_helms = |Difference { change, before, after, .. }: &Difference| {
        let is_void = |value: &Value| is_empty_map(value) || value.is_null();
        match change {
            Change::Changed => is_followed && (before.is_null() || after.is_null()),
            Change::Added | Change::Removed => is_void(before) && is_void(after),
        }
    };
    diff(kept, seen).into_iter().filter(|difference| !is_helms(difference)).collect()
}
