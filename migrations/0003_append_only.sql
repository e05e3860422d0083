-- A verdict is a fact, and positions are never renumbered. This needs no key.

-- The digest of the rules and the policy by which it was judged. Earlier formats did not keep it.
ALTER TABLE revision ADD COLUMN rules TEXT;
ALTER TABLE revision DROP COLUMN generation;
ALTER TABLE release DROP COLUMN generation;

-- Once retention has removed history: the revision from which reviews go on, and what the auditor
-- remembered after it, sealed. Revisions before it that are still on record are kept as they are.
ALTER TABLE release ADD COLUMN horizon INTEGER;
ALTER TABLE review ADD COLUMN summary BLOB;

-- Counts the times that Helm has deleted a revision which only the archive still has.
ALTER TABLE lineage ADD COLUMN deletions INTEGER NOT NULL DEFAULT 0;

-- Where the release runs. It is null until a revision is recorded in this format.
ALTER TABLE release ADD COLUMN resource_namespace TEXT;

-- Why the last review could not judge the release, or null.
ALTER TABLE release ADD COLUMN problem TEXT;

-- Not for users: the releases whose latest revision has no verdict. The review failed, or is
-- overdue, or Helm has a record that cannot be read and has deployed none that can since.
CREATE VIEW unjudged AS
SELECT cluster, namespace, name, min(cause) AS cause FROM (
    SELECT cluster, namespace, name, problem AS cause FROM release WHERE problem IS NOT NULL
    UNION ALL
    SELECT cluster, namespace, name, 'it waits for its review, which `serve` or `scan` makes'
    FROM release l WHERE ticket IS NOT NULL AND problem IS NULL AND EXISTS (
        SELECT 1 FROM revision WHERE release = l.pk AND position IS NULL AND ticket IS NOT NULL
        AND recorded_at < strftime('%Y-%m-%dT%H:%M:%f', 'now', '-30 seconds'))
    UNION ALL
    SELECT cluster, namespace, name, 'revision ' || number || ' cannot be read: ' || problem
    FROM (SELECT cluster, namespace, problem,
                 substr(stem, 20, length(stem) - 21) AS name,
                 CAST(substr(name, length(stem) + 1) AS INTEGER) AS number
          FROM (SELECT *, rtrim(name, '0123456789') AS stem FROM object WHERE problem IS NOT NULL)
          WHERE stem GLOB 'sh.helm.release.v1.?*.v') o
    WHERE NOT EXISTS (
        SELECT 1 FROM release l JOIN revision r ON r.release = l.pk
        WHERE (l.name, l.namespace, l.cluster) = (o.name, o.namespace, o.cluster)
          AND r.number > o.number AND r.deleted_at IS NULL AND r.was_deployed
          AND r.installation = (SELECT installation FROM revision WHERE pk = l.head)))
GROUP BY cluster, namespace, name;

-- Whether the revision turned up after the first list of its scope. No deployer's clock has a say.
ALTER TABLE revision ADD COLUMN follows_first_sync INTEGER DEFAULT 0;

-- The UID of the object that held it, by which a cluster is recognised under another name.
ALTER TABLE revision ADD COLUMN uid TEXT;
UPDATE revision SET uid = nullif(substr(o.version, 1, instr(o.version, '/') - 1), '')
FROM object o WHERE o.revision = revision.id;
CREATE INDEX release_set_aside ON release (pk) WHERE problem IS NOT NULL;

-- In bytes, as Kubernetes counts them against its limit. Each latest record is read again for it.
ALTER TABLE object ADD COLUMN size INTEGER;
UPDATE object SET version = version || '/'
WHERE revision IN (SELECT r.id FROM release l JOIN revision r ON r.pk = l.head);

-- A keyed hash of the supplied values as they were last seen, which shows that they were rewritten.
ALTER TABLE revision ADD COLUMN supplied TEXT;

CREATE INDEX finding_critical ON finding (release) WHERE severity = 'critical';

-- The part that this one is a delta on.
ALTER TABLE part ADD COLUMN base BLOB;

-- For `verify`: the sums of keyed hashes of a release's rows, and its names. Both are sealed. Row 0
-- has the sums of all releases, and since when they are kept. The first writer fills it in.
CREATE TABLE digest (release INTEGER PRIMARY KEY, sums BLOB, about BLOB);

-- Whether what earlier releases have published to the archive has been given digests there.
ALTER TABLE lineage ADD COLUMN has_digests INTEGER NOT NULL DEFAULT 0;

-- An act may be made without the key. It then counts from the next writer's commit on.
ALTER TABLE event ADD COLUMN is_in_digest INTEGER NOT NULL DEFAULT 0;
UPDATE event SET is_in_digest = true WHERE ordinal IS NULL;
CREATE INDEX event_not_in_digest ON event (id) WHERE ordinal IS NULL AND NOT is_in_digest;

-- A wrong policy file may have acknowledged an open finding, so a person can take that back.
CREATE TRIGGER withdrawal_ends_declaration AFTER UPDATE OF is_in_digest ON event
WHEN new.kind = 'withdrawal' BEGIN
    UPDATE finding SET declaration = NULL
    WHERE id = new.finding AND json_extract(declaration, '$.by') = 'policy'
      AND julianday(json_extract(declaration, '$.at'))
          BETWEEN julianday(detected_at) AND julianday(new.at);
    INSERT INTO unpublished SELECT new.release, new.at, 0, 1e9, 1e9, 0, 1e9, 1e9, false WHERE changes()
    ON CONFLICT (release) DO UPDATE SET version = version + 1, findings_from = 0;
END;

-- With the harm, which is null for the verdicts of earlier formats. The table's own column of that
-- name stays what it was: a number that orders the findings of one severity.
DROP VIEW findings;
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
       json_extract(f.detail, '$.score') AS score,
       json_extract(f.detail, '$.harm') AS harm
FROM standing f
JOIN revision r ON r.pk = f.revision
JOIN release l ON l.pk = f.release;

-- Its revision's `deployed_at`, so that one index has the findings in the order of their lists.
ALTER TABLE finding ADD COLUMN revision_time TEXT;
UPDATE finding SET revision_time = (SELECT deployed_at FROM revision WHERE pk = finding.revision);
CREATE TRIGGER finding_is_dated AFTER INSERT ON finding WHEN new.revision_time IS NULL BEGIN
    UPDATE finding SET revision_time = (SELECT deployed_at FROM revision WHERE pk = new.revision)
    WHERE id = new.id;
END;
CREATE INDEX finding_worst_first
ON finding ((severity <> 'critical'), (severity <> 'warning'), harm DESC, revision_time DESC, id);
