-- One timeline, its events and the changes of values are derived once and stored. The views only
-- select.
--
-- This needs no key, so that a backup without one still answers: it fills the new columns from the
-- old views, and marks each release for the next writer to review from its start.

-- Facts.

-- False for a revision that only a dump has shown.
ALTER TABLE revision ADD COLUMN was_seen_in_cluster INTEGER NOT NULL DEFAULT 0;
-- When it was written, if the cluster showed that it came after all that were on record.
ALTER TABLE revision ADD COLUMN written_at TEXT;
-- How many JSON values its record has.
ALTER TABLE revision ADD COLUMN record_values INTEGER NOT NULL DEFAULT 0;
UPDATE revision SET record_values = min(record_size / 16, 100000),
       was_seen_in_cluster = id IN (SELECT revision FROM object WHERE revision IS NOT NULL);
CREATE INDEX revision_highest ON revision (release, number)
WHERE deleted_at IS NULL AND was_seen_in_cluster;
DROP INDEX revision_in_cluster;

-- The cluster was found to have gone back to `revision`, when `after` was the last one written.
CREATE TABLE restore (
    release  INTEGER NOT NULL,
    revision INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    after    INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    at       TEXT NOT NULL
);
CREATE INDEX restore_by_release ON restore (release);
CREATE INDEX restore_by_revision ON restore (revision);
CREATE INDEX restore_by_after ON restore (after);

-- Who set the status, where the guard saw that.
ALTER TABLE status ADD COLUMN actor TEXT;

-- Browsers that are signed in. The id is a hash of the cookie, and only the cookie opens the rest.
CREATE TABLE session (
    id         TEXT PRIMARY KEY,
    sealed     BLOB NOT NULL,
    expires_at TEXT NOT NULL
) WITHOUT ROWID;

-- What is yet to be reviewed. Each transaction that records facts has a ticket, higher than any
-- that is here, and puts it on what it changes. A review clears the tickets that it has seen.
ALTER TABLE release ADD COLUMN ticket INTEGER;
ALTER TABLE revision ADD COLUMN ticket INTEGER;
-- Whether that change may alter its verdict.
ALTER TABLE revision ADD COLUMN is_altered INTEGER NOT NULL DEFAULT 0;
DROP INDEX release_stale;
ALTER TABLE release DROP COLUMN stale_from;
UPDATE release SET ticket = 1;
CREATE INDEX release_stale ON release (ticket) WHERE ticket IS NOT NULL;
CREATE INDEX revision_stale ON revision (release) WHERE ticket IS NOT NULL;

-- Null where the next review starts from the first revision.
ALTER TABLE review DROP COLUMN checkpoint;
ALTER TABLE review ADD COLUMN checkpoint BLOB;

-- Derived.

-- Each stretch of time in which a revision was the deployed one. A restore gives it another.
CREATE TABLE deployment (
    release    INTEGER NOT NULL,
    ordinal    INTEGER NOT NULL,
    revision   INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    since      TEXT NOT NULL,
    until      TEXT,
    is_restore INTEGER NOT NULL,
    PRIMARY KEY (release, ordinal)
) WITHOUT ROWID;
CREATE INDEX deployment_by_revision ON deployment (revision);
INSERT INTO deployment
SELECT r.release, r.position, r.pk, v.deployed_from, v.deployed_until, false
FROM revisions v JOIN revision r ON r.id = v.revision_id WHERE r.was_deployed;

-- The revision that the release was at when this was written, and the one that was running.
ALTER TABLE revision ADD COLUMN parent INTEGER;
ALTER TABLE revision ADD COLUMN baseline INTEGER;
-- Whether it is known what ran before it, be that nothing.
ALTER TABLE revision ADD COLUMN has_known_past INTEGER;
-- `status`, but for what Helm did unseen or did not write down.
ALTER TABLE revision ADD COLUMN shown_status TEXT;
-- The first of the revisions just before it that were never seen, and the earliest time of those.
ALTER TABLE revision ADD COLUMN missing_from INTEGER;
ALTER TABLE revision ADD COLUMN missing_since TEXT;
UPDATE revision SET shown_status = status,
       parent = (SELECT pk FROM revision b
                 WHERE b.release = revision.release AND b.position = revision.position - 1),
       baseline = (SELECT pk FROM revision b
                   WHERE b.release = revision.release AND b.position < revision.position
                     AND b.was_deployed ORDER BY b.position DESC LIMIT 1);
UPDATE revision SET has_known_past = baseline IS NOT NULL OR number = 1;
UPDATE revision SET missing_from = gap.first_revision, missing_since = gap.since
FROM coverage gap JOIN release l
    ON (l.name, l.namespace, l.cluster) = (gap.release, gap.namespace, gap.cluster)
WHERE gap.kind = 'missing' AND revision.release = l.pk
  AND (revision.number, revision.deployed_at) = (gap.last_revision + 1, gap.until);
CREATE INDEX revision_after_gap ON revision (release) WHERE missing_from IS NOT NULL;

-- The last revision on the path that the release has taken, which Helm may have deleted.
ALTER TABLE release ADD COLUMN current INTEGER;
-- That of its head, or `uninstalled`.
ALTER TABLE release ADD COLUMN status TEXT;
UPDATE release SET
    current = (SELECT pk FROM revision WHERE release = release.pk ORDER BY position DESC LIMIT 1),
    status = iif(uninstalled_at IS NULL, (SELECT status FROM revision WHERE pk = head), 'uninstalled');

-- The position at which a leaf's state ends, or null while it lasts.
ALTER TABLE leaf ADD COLUMN until INTEGER;
-- Where the computed value differs from the baseline's: how, from what, and by whose doing.
ALTER TABLE leaf ADD COLUMN change TEXT;
ALTER TABLE leaf ADD COLUMN before TEXT;
ALTER TABLE leaf ADD COLUMN source TEXT;
-- When the revision was written, in whole seconds, so that an index finds a path's changes by time.
ALTER TABLE leaf ADD COLUMN changed_at INTEGER;
CREATE TABLE old_change AS
SELECT r.release, r.position, p.pk AS path, c.change, c.before, c.source,
       unixepoch(substr(r.deployed_at, 1, 19)) AS changed_at
FROM value_changes c CROSS JOIN revision r ON r.id = c.revision_id CROSS JOIN path p USING (path);
UPDATE leaf SET change = c.change, before = c.before, source = c.source, changed_at = c.changed_at
FROM old_change c
WHERE (leaf.release, leaf.position, leaf.path) = (c.release, c.position, c.path);
DROP TABLE old_change;
UPDATE leaf SET until = (
    SELECT min(position) FROM leaf n
    WHERE n.path = leaf.path AND n.release = leaf.release AND n.position > leaf.position)
WHERE origin IS NOT NULL;
CREATE INDEX leaf_ended ON leaf (release, until) WHERE until IS NOT NULL;

-- How many changes it is shown as: one for each entry of a list that differs.
ALTER TABLE leaf ADD COLUMN changes INTEGER;
UPDATE leaf SET changes = 1 WHERE change IS NOT NULL;
CREATE INDEX leaf_changed ON leaf (path, changed_at, source, changes) WHERE changes IS NOT NULL;
-- Whether it has ever held a list, so that a pattern may reach into it.
ALTER TABLE path ADD COLUMN has_list INTEGER NOT NULL DEFAULT 0;
UPDATE path SET has_list = true WHERE pk IN (SELECT path FROM leaf WHERE value LIKE '[%');
-- The sums of `changes` by source, so that a list of changes is counted without reading it.
ALTER TABLE revision ADD COLUMN user_changes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE revision ADD COLUMN chart_changes INTEGER NOT NULL DEFAULT 0;
UPDATE revision SET (user_changes, chart_changes) = (
    SELECT count(*) FILTER (WHERE source = 'user'), count(*) FILTER (WHERE source = 'chart')
    FROM leaf WHERE (leaf.release, leaf.position) = (revision.release, revision.position));
DROP INDEX revision_by_time;
CREATE INDEX revision_by_time
ON revision (coalesce(written_at, deployed_at), release, user_changes, chart_changes);

-- JSON, or null for none: the labels that are not Helm's own, and the image of each container.
ALTER TABLE revision ADD COLUMN labels TEXT;
ALTER TABLE revision ADD COLUMN images TEXT;
CREATE INDEX revision_labelled ON revision (labels) WHERE labels IS NOT NULL;

-- Orders the findings of one severity.
ALTER TABLE finding ADD COLUMN harm INTEGER NOT NULL DEFAULT 0;
UPDATE finding
SET harm = json_array_length(detail, '$.keys') + json_array_length(detail, '$.effects');

-- What happened to a release. A row with an ordinal is derived from its timeline. Any other is a
-- fact that is never rewritten: a refusal, an acknowledgement, its withdrawal or a reveal.
CREATE TABLE event (
    id       TEXT PRIMARY KEY,
    release  INTEGER,
    ordinal  INTEGER,
    revision INTEGER REFERENCES revision ON DELETE CASCADE,
    kind     TEXT NOT NULL,
    at       TEXT NOT NULL,
    actor    TEXT,
    reason   TEXT,
    -- No foreign key: an acknowledgement outlasts any rebuild of its finding.
    finding  TEXT,
    -- When an acknowledgement runs out.
    until    TEXT
) WITHOUT ROWID;
CREATE INDEX event_by_time ON event (at, id, release);
CREATE INDEX event_by_release ON event (release, ordinal);
CREATE INDEX event_by_revision ON event (revision);
CREATE INDEX event_by_finding ON event (finding, at) WHERE finding IS NOT NULL;
INSERT INTO event (id, release, ordinal, revision, kind, at, actor)
SELECT r.id, r.release, r.position, r.pk,
       CASE WHEN NOT r.was_deployed AND r.status NOT LIKE 'pending-%' THEN 'failure'
            WHEN r.is_rollback THEN 'rollback'
            WHEN r.number = 1 THEN 'install' ELSE 'upgrade' END,
       r.deployed_at, r.actor
FROM revision r WHERE r.position IS NOT NULL;
INSERT INTO event (id, release, ordinal, revision, kind, at)
SELECT r.id || '-end', l.pk, r.position + 1, r.pk, 'uninstall', l.uninstalled_at
FROM release l JOIN revision r ON r.pk = l.current WHERE l.uninstalled_at IS NOT NULL;
INSERT INTO event (id, release, revision, kind, at, reason, finding)
SELECT a.finding, f.release, f.revision, 'acknowledgement', a.at, a.reason, a.finding
FROM acknowledgement a LEFT JOIN finding f ON f.id = a.finding;

-- What an archive is yet to be sent: from which position or ordinal on each of a release's series
-- has changed. If its leaves have from the first, all of it is sent.
CREATE TABLE unpublished (
    release          INTEGER PRIMARY KEY REFERENCES release ON DELETE CASCADE,
    since            TEXT NOT NULL,
    version          INTEGER NOT NULL DEFAULT 0,
    revisions_from   INTEGER NOT NULL DEFAULT 0,
    leaves_from      INTEGER NOT NULL DEFAULT 0,
    findings_from    INTEGER NOT NULL DEFAULT 0,
    deployments_from INTEGER NOT NULL DEFAULT 0,
    events_from      INTEGER NOT NULL DEFAULT 0,
    -- Whether it has new sensitive values, which what only the archive has may show.
    has_learned      INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX unpublished_by_age ON unpublished (since);

-- An act is written by whichever process is asked. It changes no series.
CREATE TRIGGER act_is_unpublished AFTER INSERT ON event
WHEN new.ordinal IS NULL AND new.release IS NOT NULL BEGIN
    INSERT INTO unpublished VALUES (new.release, new.at, 0, 1e9, 1e9, 1e9, 1e9, 1e9, false)
    ON CONFLICT (release) DO UPDATE SET version = version + 1;
END;

-- Tells this logbook from any other in an archive. Its transactions are numbered: `sequence` is the
-- last that is known to have arrived, and `attempted` the last that was begun.
CREATE TABLE lineage (
    cluster   TEXT PRIMARY KEY,
    logbook   TEXT NOT NULL,
    sequence  INTEGER NOT NULL DEFAULT 0,
    attempted INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- Views. They use nothing that an SQLite client from 2019 lacks.

DROP VIEW revisions;
DROP VIEW revision_values;
DROP VIEW value_changes;
DROP VIEW coverage;
DROP VIEW findings;
DROP TABLE acknowledgement;
DROP INDEX revision_out_of_step;
ALTER TABLE revision DROP COLUMN is_out_of_step;

CREATE VIEW revisions AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, r.position, r.shown_status AS status, r.chart, r.chart_version,
       r.app_version, r.description, r.actor, r.client, r.driver, r.overrides, r.is_rollback,
       r.deleted_at IS NULL AS in_cluster, r.deployed_at, r.recorded_at,
       d.since AS deployed_from, d.until AS deployed_until, b.id AS baseline_id,
       coalesce(r.labels, '{}') AS labels
FROM revision r
JOIN release l ON l.pk = r.release
LEFT JOIN deployment d ON d.release = r.release
    AND d.ordinal = (SELECT max(ordinal) FROM deployment WHERE revision = r.pk)
LEFT JOIN revision b ON b.pk = r.baseline
WHERE r.position IS NOT NULL;

CREATE VIEW deployments AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, d.since AS deployed_from, d.until AS deployed_until, d.is_restore
FROM deployment d
JOIN revision r ON r.pk = d.revision
JOIN release l ON l.pk = d.release;

CREATE VIEW revision_values AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, p.path, v.value, v.origin, v.chart_default
FROM release l
JOIN leaf v ON v.release = l.pk
JOIN path p ON p.pk = v.path
JOIN revision r ON r.release = v.release AND r.position >= v.position
    AND r.position < coalesce(v.until, 9223372036854775807)
WHERE v.value IS NOT NULL;

CREATE VIEW value_changes AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, r.shown_status AS status, r.deployed_at, r.actor, p.path,
       v.change, v.before, CASE WHEN v.change <> 'removed' THEN v.value END AS after, v.source,
       r.was_deployed, r.missing_from IS NOT NULL AS follows_gap
FROM revision r
JOIN release l ON l.pk = r.release
JOIN leaf v ON v.release = r.release AND v.position = r.position
JOIN path p ON p.pk = v.path
WHERE v.change IS NOT NULL;

CREATE VIEW images AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, json_extract(i.value, '$[0]') AS resource,
       json_extract(i.value, '$[1]') AS container, json_extract(i.value, '$[2]') AS image
FROM revision r
JOIN release l ON l.pk = r.release
JOIN json_each(r.images) i;

CREATE VIEW events AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, e.kind, e.at, e.actor, e.reason, e.finding, e.until,
       coalesce(r.labels, '{}') AS labels
FROM event e
JOIN release l ON l.pk = e.release
LEFT JOIN revision r ON r.pk = e.revision;

-- Not for users: a finding with its state. The last word on it counts, until it runs out.
CREATE VIEW standing AS
SELECT f.*, a.reason, a.at AS acknowledged_at, a.actor AS acknowledged_by, a.until,
       CASE WHEN f.resolved_at IS NOT NULL THEN 'resolved'
            WHEN a.id IS NOT NULL OR f.declaration IS NOT NULL THEN 'acknowledged'
            ELSE 'open' END AS state
FROM finding f
LEFT JOIN event a
    ON a.id = (SELECT id FROM event WHERE finding = f.id ORDER BY at DESC, id DESC LIMIT 1)
    AND a.kind = 'acknowledgement'
    AND coalesce(a.until, '~') > strftime('%Y-%m-%dT%H:%M:%f', 'now');

CREATE VIEW findings AS
SELECT f.id, l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, f.baseline, f.baseline_id, f.kind, f.severity, f.first_severity,
       f.state, r.deployed_at, f.detected_at, f.resolved_at, f.resolved_revision, r.actor,
       CASE WHEN f.acknowledged_at IS NULL THEN f.declaration
            ELSE json_object('by', 'person', 'reason', f.reason, 'at', f.acknowledged_at,
                             'user', f.acknowledged_by, 'until', f.until) END AS acknowledgement,
       json_extract(f.detail, '$.summary') AS summary,
       json_extract(f.detail, '$.reasons') AS reasons,
       json_extract(f.detail, '$.effects') AS effects,
       json_extract(f.detail, '$.keys') AS keys,
       json_extract(f.detail, '$.score') AS score
FROM standing f
JOIN revision r ON r.pk = f.revision
JOIN release l ON l.pk = f.release;

CREATE VIEW coverage AS
SELECT 'watching' AS kind, cluster, driver, nullif(namespace, '') AS namespace, NULL AS release,
       NULL AS installation, NULL AS first_revision, NULL AS last_revision, since, until
FROM watch
UNION ALL
SELECT 'gap', cluster, driver, nullif(namespace, ''), NULL, NULL, NULL, NULL, stopped, since
FROM (SELECT *, lag(until) OVER (PARTITION BY cluster, driver, namespace ORDER BY since) AS stopped
      FROM watch)
WHERE stopped IS NOT NULL
UNION ALL
SELECT 'missing', l.cluster, r.driver, l.namespace, l.name, r.installation,
       r.missing_from, r.number - 1, r.missing_since, r.deployed_at
FROM revision r
JOIN release l ON l.pk = r.release
WHERE r.missing_from IS NOT NULL;
