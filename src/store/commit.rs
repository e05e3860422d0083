//! Committing what a review has derived.

use serde_json::json;

use super::either::Either;
use super::pending_rows::{Chunk, LeafColumns};
use super::sql::{Stamp, json_text};
use super::{PendingRows, Result, Sealed, StaleRelease, Transaction, digests};
use crate::mask::Secrets;
use crate::policy::Policy;
use crate::review::{Conclusion, FindingUpdates, LeafRow};
use crate::seal::Key;
use crate::timeline::Timeline;

const UNSEEN: &str = "Nobody saw it: it came at some time before the next install.";

/// All that a review has to write.
pub struct Derivation {
    /// As the review found it.
    pub release: StaleRelease,
    pub timeline: Timeline,
    pub updates: FindingUpdates,
    /// Whether what it replaces shows a value that it masks.
    pub masks_anew: bool,
    /// Whether it has recognised a sensitive value that was not known.
    pub has_learned: bool,
    /// Whether what it replaces masks a value that it shows.
    pub has_unmasked: bool,
    rows: PendingRows,
    leaves_at_horizon: Vec<LeafRow>,
    rules: String,
    checkpoint: Sealed,
    secrets: Sealed,
}

impl Derivation {
    pub fn new(
        release: StaleRelease,
        rows: PendingRows,
        conclusion: Conclusion,
        key: &Key,
    ) -> Self {
        let Conclusion { timeline, updates, rules, checkpoint, secrets, leaves_at_horizon, .. } =
            conclusion;
        Self {
            // Other rules may mask what those before left in the clear.
            masks_anew: release.rules.as_ref().is_some_and(|before| *before != rules),
            has_learned: false,
            has_unmasked: false,
            release,
            timeline,
            updates,
            rows,
            leaves_at_horizon,
            rules,
            checkpoint: Sealed::new(key, &checkpoint),
            secrets: Sealed::new(key, &secrets),
        }
    }

    /// The release's sensitive values, with those that the review has recognised.
    pub fn secrets(&self, key: &Key) -> Result<Secrets> {
        Ok(self.secrets.open(key)?)
    }
}

impl Transaction {
    pub async fn put_derivation(&mut self, derivation: &Derivation, policy: &Policy) -> Result<()> {
        self.mark_unpublished(derivation).await?;
        self.put_timeline(derivation).await?;
        if (derivation.masks_anew || derivation.has_unmasked)
            && derivation.timeline.start.position() > 0
        {
            self.mask_earlier_rows(derivation, policy).await?;
        }
        for (done, chunk) in derivation.rows.chunks().enumerate() {
            // The list of changed rows is in memory.
            if done % 4 == 3 {
                digests::update(&mut self.sql, &self.key).await?;
            }
            self.put_chunk(derivation.release.pk, &derivation.rules, chunk).await?;
        }
        self.put_updates(&derivation.updates).await
    }

    /// Masks the rows that the review has not derived again. The values at the horizon may be in
    /// force for long after it, so those come from its record, and can also be shown again.
    async fn mask_earlier_rows(&mut self, derivation: &Derivation, policy: &Policy) -> Result<()> {
        let Derivation { release, timeline, leaves_at_horizon, .. } = derivation;
        let (secrets, before) = (derivation.secrets(&self.key)?, timeline.start.position());
        let mut logbook = Either::Logbook(&mut self.sql);
        let policy = release.policy(policy);
        logbook.remask(release.pk, before, release.names(), secrets, &self.key, &policy).await?;

        let sql = "
            UPDATE leaf SET origin = new.value ->> 'origin', value = new.value ->> 'computed',
                   supplied = new.value ->> 'supplied', chart_default = new.value ->> 'chart_default'
            FROM jsonb_each($3) new CROSS JOIN path ON path.path = new.value ->> 'path'
            WHERE leaf.release = $1 AND leaf.path = path.pk AND leaf.position < $2
              AND leaf.until IS NULL AND leaf.origin IS NOT NULL";
        // They have no changes, and so no use for a position and a time.
        let leaves = leaves_at_horizon.iter().map(|it| LeafColumns::of(it, 0, Default::default()));
        let query = sqlx::query(sql).bind(release.pk).bind(before);
        query.bind(json_text(&leaves.collect::<Vec<_>>())).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Also takes away the leaves that are derived again, and the tickets that have been seen.
    async fn put_timeline(&mut self, derivation: &Derivation) -> Result<()> {
        let sql = "
            DELETE FROM leaf WHERE release = $1 AND position >= $2 ->> 'position';
            UPDATE leaf SET until = NULL WHERE release = $1 AND until >= $2 ->> 'position';

            DELETE FROM deployment WHERE release = $1 AND ordinal >= $2 ->> 'ordinal';
            INSERT INTO deployment
            SELECT $1, value ->> 'ordinal', value ->> 'revision', value ->> 'since',
                   value ->> 'until', value ->> 'is_restore'
            FROM jsonb_each($2, '$.deployments');
            INSERT INTO restore SELECT $1, value ->> 'revision', value ->> 'after', value ->> 'at'
            FROM jsonb_each($2, '$.restores');

            DELETE FROM event WHERE release = $1 AND ordinal >= $2 ->> 'first_event';
            INSERT INTO event (id, release, ordinal, revision, kind, at, reason, actor)
            SELECT r.id || '-' || (value ->> 'ordinal'), $1, value ->> 'ordinal', r.pk,
                   value ->> 'kind', value ->> 'at', value ->> 'reason',
                   CASE value ->> 'kind'
                       WHEN 'restore' THEN NULL
                       WHEN 'uninstall' THEN (SELECT max(actor) FROM status WHERE revision = r.pk)
                       ELSE r.actor END
            FROM jsonb_each($2, '$.events') CROSS JOIN revision r ON r.pk = value ->> 'revision';

            UPDATE revision SET shown_status = value
            FROM jsonb_each($2, '$.statuses') WHERE pk = CAST(key AS INTEGER);
            UPDATE revision SET ticket = NULL, is_altered = false
            WHERE release = $1 AND ticket <= $3;

            UPDATE release SET ticket = nullif(ticket, $3), rules = $2 ->> 'rules',
                   head = $2 ->> 'head', current = $2 ->> 'current', status = $2 ->> 'status',
                   uninstalled_at = $2 ->> 'uninstalled_at', horizon = $2 ->> 'horizon',
                   problem = NULL
            WHERE pk = $1;
            INSERT INTO review (release, checkpoint, secrets) VALUES ($1, $4, $5)
            ON CONFLICT DO UPDATE SET checkpoint = $4, secrets = $5;
            INSERT OR IGNORE INTO residue SELECT $1 WHERE $6";
        let Derivation { release, timeline, rules, checkpoint, secrets, .. } = derivation;
        let deployments = timeline.deployments.iter().map(|it| {
            json!({
                "ordinal": it.ordinal,
                "revision": it.revision,
                "since": Stamp::from(it.since),
                "until": Stamp(it.until),
                "is_restore": it.is_restore,
            })
        });
        let restores = timeline.new_restores.iter();
        let restores = restores.map(
            |it| json!({"revision": it.revision, "after": it.after, "at": Stamp::from(it.at)}),
        );
        let events = timeline.events.iter();
        let events = events.map(|it| {
            json!({
                "ordinal": it.ordinal,
                "revision": it.revision,
                "kind": it.kind,
                "at": Stamp::from(it.at),
                "reason": it.is_inferred.then_some(UNSEEN),
            })
        });
        let fields = json!({
            "first_event": timeline.start.events(),
            "events": events.collect::<Vec<_>>(),
            "position": timeline.start.position(),
            "ordinal": timeline.start.ordinal(),
            "deployments": deployments.collect::<Vec<_>>(),
            "restores": restores.collect::<Vec<_>>(),
            "statuses": timeline.statuses,
            "rules": rules,
            "horizon": timeline.start.retired.horizon.map(|horizon| horizon.revision),
            "head": timeline.head,
            "current": timeline.current.pk,
            "status": timeline.status,
            "uninstalled_at": Stamp(timeline.uninstalled_at),
        });
        let query = sqlx::query(sql).bind(release.pk).bind(json_text(&fields)).bind(release.ticket);
        let query = query.bind(checkpoint).bind(secrets).bind(derivation.masks_anew);
        query.execute(&mut *self.sql).await?;
        Ok(())
    }

    async fn put_chunk(&mut self, release: i64, rules: &str, chunk: Chunk) -> Result<()> {
        let sql = "
            UPDATE revision SET position = value ->> 'position', parent = value ->> 'parent',
                   installation = value ->> 'installation', baseline = value ->> 'baseline',
                   has_known_past = value ->> 'has_known_past', written_at = value ->> 'written_at',
                   missing_from = value ->> 'missing_from', overrides = value ->> 'overrides',
                   missing_since = value ->> 'missing_since', description = value ->> 'description',
                   was_deployed = value ->> 'was_deployed', is_rollback = value ->> 'is_rollback',
                   labels = value ->> 'labels', user_changes = value ->> 'user_changes',
                   images = value ->> 'images', chart_changes = value ->> 'chart_changes',
                   rules = iif(position IS NULL, $2, rules)
            FROM jsonb_each($3) WHERE pk = value ->> 'pk';

            INSERT INTO path (path, has_list)
            SELECT value ->> 'path', coalesce(value ->> 'computed' LIKE '[%', false)
            FROM jsonb_each($4) WHERE true
            ON CONFLICT DO UPDATE SET has_list = true WHERE excluded.has_list > has_list;
            INSERT INTO leaf (release, position, path, until, origin, value, supplied, chart_default,
                              change, before, source, changed_at, changes)
            SELECT $1, value ->> 'position', path.pk, value ->> 'until', value ->> 'origin',
                   value ->> 'computed', value ->> 'supplied', value ->> 'chart_default',
                   value ->> 'change', value ->> 'before', value ->> 'source',
                   value ->> 'changed_at', value ->> 'changes'
            FROM jsonb_each($4) CROSS JOIN path ON path.path = value ->> 'path' ORDER BY 2, 3;
            WITH replaced AS MATERIALIZED (
                SELECT path.pk AS path, value ->> 'position' AS until,
                       (SELECT max(position) FROM leaf WHERE leaf.path = path.pk AND release = $1
                        AND position < new.value ->> 'position') AS position
                FROM jsonb_each($4) new CROSS JOIN path ON path.path = value ->> 'path'
                WHERE value ->> 'replaces')
            UPDATE leaf SET until = replaced.until FROM replaced
            WHERE (release, leaf.position, leaf.path) = ($1, replaced.position, replaced.path);

            INSERT INTO finding (id, release, revision, baseline, baseline_id, kind, severity,
                                 first_severity, detected_at, declaration, detail, harm)
            SELECT value ->> 'id', $1, value ->> 'revision', value ->> '$.baseline[0]',
                   value ->> '$.baseline[1]', value ->> 'kind', value ->> 'severity',
                   value ->> 'severity', $6, value ->> 'declaration', value ->> 'detail',
                   value ->> 'harm'
            FROM jsonb_each($5) WHERE true
            ON CONFLICT DO UPDATE SET baseline = excluded.baseline, detail = excluded.detail,
                   baseline_id = excluded.baseline_id, severity = excluded.severity,
                   declaration = excluded.declaration, harm = excluded.harm,
                   first_severity = iif(severity = excluded.severity, first_severity,
                                        excluded.severity)";
        let query = sqlx::query(sql).bind(release).bind(rules);
        let query = query.bind(chunk.revisions).bind(chunk.leaves).bind(chunk.findings);
        query.bind(Stamp::now()).execute(&mut *self.sql).await?;
        Ok(())
    }

    async fn put_updates(&mut self, updates: &FindingUpdates) -> Result<()> {
        let sql = "
            DELETE FROM finding WHERE id IN (SELECT value FROM jsonb_each($1));
            UPDATE finding SET resolved_at = value ->> 'resolved_at',
                   resolved_revision = value ->> 'resolved_revision',
                   outstanding = value -> 'outstanding', defaulted = value ->> 'defaulted',
                   detail = json_set(detail, '$.kept', value -> 'is_kept',
                                     '$.not_read', value -> 'not_read',
                                     '$.retries', value -> 'retries',
                                     '$.effects_put_right', value -> 'effects_put_right')
            FROM jsonb_each($2) WHERE finding.id = value ->> 'id'";
        let FindingUpdates { statuses, retracted, .. } = updates;
        let statuses = statuses.iter().map(|(id, status)| {
            json!({
                "id": id,
                "resolved_at": Stamp(status.resolved_at),
                "resolved_revision": status.resolved_revision,
                "outstanding": status.outstanding,
                "defaulted": status.defaulted,
                "is_kept": status.is_kept,
                "not_read": status.not_read,
                "retries": status.retries,
                "effects_put_right": status.effects_put_right,
            })
        });
        let query = sqlx::query(sql).bind(json_text(retracted));
        query.bind(json_text(&statuses.collect::<Vec<_>>())).execute(&mut *self.sql).await?;
        Ok(())
    }
}
