-- The views at the end are the promise to users; the tables are not.
-- Times are RFC 3339 in UTC with nine decimals, so that they sort as text.

-- "HLog", which tells a logbook from any other SQLite file.
PRAGMA application_id = 1212968807;

-- Facts. Free text and values are only ever here sealed.

-- One row: what the right key makes of a fixed text.
CREATE TABLE key_check (fingerprint BLOB NOT NULL);

-- Pieces of records, each kept once: compressed, sealed, and named by a keyed hash.
CREATE TABLE part (
    id     BLOB NOT NULL UNIQUE,
    sealed BLOB NOT NULL
);

CREATE TABLE release (
    pk                    INTEGER PRIMARY KEY,
    cluster               TEXT NOT NULL,
    -- Where Helm stores the release, which under Flux need not be where it runs.
    namespace             TEXT NOT NULL,
    name                  TEXT NOT NULL,
    driver                TEXT NOT NULL,
    -- How many installations retention has removed whole, so that the others keep their numbers.
    retired_installations INTEGER NOT NULL DEFAULT 0,
    -- Derived from here on. The first position whose facts changed since the last review, or null.
    stale_from            INTEGER,
    -- A digest of the rules and the policy. `generation` goes up when they change and when retention removes history.
    rules                 TEXT,
    generation            INTEGER NOT NULL DEFAULT 0,
    -- The latest revision that is still in the cluster, or else the latest.
    head                  INTEGER,
    uninstalled_at        TEXT,
    UNIQUE (name, namespace, cluster)
);
CREATE INDEX release_stale ON release (pk) WHERE stale_from IS NOT NULL;

-- What lets a review go on without reading the whole history again. Both are sealed.
CREATE TABLE review (
    release    INTEGER PRIMARY KEY REFERENCES release ON DELETE CASCADE,
    checkpoint BLOB NOT NULL,
    secrets    BLOB NOT NULL
);

-- Has a row from when a value that stood in the clear is masked, until no copy of it is left in the file.
CREATE TABLE residue (release INTEGER PRIMARY KEY);

CREATE TABLE revision (
    pk             INTEGER PRIMARY KEY,
    -- A hash of cluster, namespace, release, number and deployed_at.
    id             TEXT NOT NULL UNIQUE,
    release        INTEGER NOT NULL REFERENCES release,
    number         INTEGER NOT NULL,
    first_deployed TEXT NOT NULL,
    deployed_at    TEXT NOT NULL,
    recorded_at    TEXT NOT NULL,
    deleted_at     TEXT,
    driver         TEXT NOT NULL,
    -- The part that lists the others. Helm rewrites old records, so it is the record at the earliest status seen.
    record         BLOB NOT NULL,
    record_size    INTEGER NOT NULL,
    status         TEXT NOT NULL,
    chart          TEXT NOT NULL,
    chart_version  TEXT NOT NULL,
    app_version    TEXT NOT NULL,
    -- JSON: the top-level keys that hold the values of enabled subcharts.
    subcharts      TEXT NOT NULL,
    -- The major version of the Helm that wrote it.
    helm           INTEGER NOT NULL,
    client         TEXT,
    actor          TEXT,
    -- Derived from here on, and null until the first review. `position` orders a release's revisions.
    position       INTEGER,
    installation   INTEGER,
    was_deployed   INTEGER,
    is_rollback    INTEGER,
    is_out_of_step INTEGER,
    overrides      INTEGER,
    description    TEXT,
    -- The release's generation when this was first judged.
    generation     INTEGER
);
CREATE INDEX revision_by_position ON revision (release, position);
CREATE INDEX revision_by_number ON revision (release, number);
CREATE INDEX revision_by_time ON revision (deployed_at);
CREATE INDEX revision_out_of_step ON revision (release) WHERE is_out_of_step;
CREATE INDEX revision_in_cluster ON revision (release, position) WHERE deleted_at IS NULL;

CREATE TABLE status (
    revision    INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    status      TEXT NOT NULL,
    at          TEXT NOT NULL,
    -- Sealed: Helm's error messages quote what it tried to apply.
    description BLOB NOT NULL,
    PRIMARY KEY (revision, status)
) WITHOUT ROWID;

-- Helm's Secrets and ConfigMaps as they last were, so that an unchanged one is not downloaded again.
CREATE TABLE object (
    cluster   TEXT NOT NULL,
    driver    TEXT NOT NULL,
    namespace TEXT NOT NULL,
    name      TEXT NOT NULL,
    version   TEXT NOT NULL,
    -- The id of the revision that it holds. Retention may have removed that.
    revision  TEXT,
    -- Why it cannot be read.
    problem   TEXT,
    PRIMARY KEY (cluster, driver, namespace, name)
) WITHOUT ROWID;
CREATE INDEX object_unreadable ON object (cluster) WHERE problem IS NOT NULL;

-- Unbroken stretches of watching. The namespace '' stands for all.
CREATE TABLE watch (
    cluster   TEXT NOT NULL,
    driver    TEXT NOT NULL,
    namespace TEXT NOT NULL,
    since     TEXT NOT NULL,
    until     TEXT NOT NULL,
    PRIMARY KEY (cluster, driver, namespace, since)
) WITHOUT ROWID;

-- By people. No foreign key: it outlasts any rebuild of its finding.
CREATE TABLE acknowledgement (
    finding TEXT PRIMARY KEY,
    reason  TEXT NOT NULL,
    at      TEXT NOT NULL
) WITHOUT ROWID;

-- Derived from the facts, with sensitive values masked.

CREATE TABLE path (
    pk   INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE
);

-- The state of one leaf from this position until the next row of its path. Values are JSON; null means absent.
CREATE TABLE leaf (
    release       INTEGER NOT NULL,
    position      INTEGER NOT NULL,
    path          INTEGER NOT NULL,
    origin        TEXT,
    -- The computed value.
    value         TEXT,
    -- What was supplied, where that is not `value`: a null that deletes a default, or `{}` over a map.
    supplied      TEXT,
    -- The default that a supplied or carried value hides.
    chart_default TEXT,
    PRIMARY KEY (release, position, path)
) WITHOUT ROWID;
CREATE INDEX leaf_by_path ON leaf (path, release, position);

CREATE TABLE finding (
    id                TEXT NOT NULL UNIQUE,
    release           INTEGER NOT NULL,
    revision          INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    baseline          INTEGER,
    baseline_id       TEXT,
    kind              TEXT NOT NULL,
    severity          TEXT NOT NULL,
    first_severity    TEXT NOT NULL,
    detected_at       TEXT NOT NULL,
    resolved_at       TEXT,
    resolved_revision INTEGER,
    -- JSON: the acknowledgement by a label or the policy.
    declaration       TEXT,
    -- JSON: the paths that are not yet put right, worst first. `defaulted` of them fell back to a default.
    outstanding       TEXT NOT NULL DEFAULT '[]',
    defaulted         INTEGER NOT NULL DEFAULT 0,
    detail            TEXT NOT NULL
);
CREATE INDEX finding_by_revision ON finding (revision);
CREATE INDEX finding_by_release ON finding (release);
CREATE INDEX finding_unresolved ON finding (release) WHERE resolved_at IS NULL;

-- Views. They use nothing that an SQLite client from 2019 lacks.

CREATE VIEW revisions AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision, r.id AS revision_id,
       r.position, r.status, r.chart, r.chart_version, r.app_version, r.description, r.actor, r.client, r.driver,
       r.overrides, r.is_rollback, r.deleted_at IS NULL AS in_cluster, r.deployed_at, r.recorded_at,
       CASE WHEN r.was_deployed THEN r.deployed_at END AS deployed_from,
       CASE WHEN r.was_deployed THEN coalesce(
           (SELECT n.deployed_at FROM revision n
            WHERE n.release = r.release AND n.position > r.position AND n.installation = r.installation AND n.was_deployed
            ORDER BY n.position LIMIT 1),
           -- The last of its installation ran until the first sign of an uninstall. '~' sorts after every time.
           nullif(min(
               coalesce(r.deleted_at, '~'),
               coalesce((SELECT min(s.at) FROM revision n JOIN status s ON s.revision = n.pk AND s.status = 'uninstalled'
                         WHERE n.release = r.release AND n.position >= r.position), '~'),
               coalesce((SELECT min(n.deployed_at) FROM revision n
                         WHERE n.release = r.release AND n.position > r.position AND n.installation > r.installation), '~')
           ), '~')
       ) END AS deployed_until
FROM revision r JOIN release l ON l.pk = r.release
WHERE r.position IS NOT NULL;

CREATE VIEW revision_values AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision, r.id AS revision_id,
       p.path, v.value, v.origin, v.chart_default
FROM release l
JOIN leaf v ON v.release = l.pk
JOIN path p ON p.pk = v.path
JOIN revision r ON r.release = v.release AND r.position >= v.position AND r.position < coalesce(
    (SELECT min(n.position) FROM leaf n WHERE n.path = v.path AND n.release = v.release AND n.position > v.position),
    9223372036854775807)
WHERE v.value IS NOT NULL;

-- Of computed values, against the revision before. Null, `{}` and absent are all the same here.
CREATE VIEW value_changes AS
SELECT cluster, namespace, release, installation, revision, revision_id, status, deployed_at, actor, path,
       CASE WHEN before IS NULL THEN 'added' WHEN after IS NULL THEN 'removed' ELSE 'changed' END AS change,
       before, after, source
FROM (
    SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision, r.id AS revision_id,
           r.status, r.deployed_at, r.actor, p.path,
           nullif(nullif(b.value, 'null'), '{}') AS before,
           nullif(nullif(v.value, 'null'), '{}') AS after,
           CASE WHEN b.origin <> 'default' OR v.origin <> 'default' THEN 'user'
                WHEN r.position = 0 OR b.origin = v.origin THEN 'chart'
                -- A default also comes or goes when the user sets a path above or below it, as with `resources: null`.
                WHEN EXISTS (
                    WITH RECURSIVE above (path) AS (
                        SELECT p.path
                        UNION SELECT rtrim(rtrim(path, replace(path, '.', '')), '.') FROM above WHERE instr(path, '.')
                    )
                    SELECT 1 FROM (SELECT pk FROM above CROSS JOIN path USING (path)
                                   UNION ALL SELECT pk FROM path q WHERE q.path > p.path || '.' AND q.path < p.path || '/') kin
                    CROSS JOIN leaf c ON c.release = v.release AND c.position = v.position AND c.path = kin.pk
                    WHERE (SELECT u.origin <> 'default' AND coalesce(u.supplied, u.value) <> '{}'
                           FROM leaf u INDEXED BY leaf_by_path
                           WHERE u.path = c.path AND u.release = c.release AND u.position <= c.position AND u.origin IS NOT NULL
                           ORDER BY u.position DESC LIMIT 1)
                ) THEN 'user' ELSE 'chart' END AS source
    FROM revision r
    JOIN release l ON l.pk = r.release
    JOIN leaf v ON v.release = r.release AND v.position = r.position
    JOIN path p ON p.pk = v.path
    LEFT JOIN leaf b ON b.release = v.release AND b.path = v.path AND b.position =
        (SELECT max(e.position) FROM leaf e WHERE e.path = v.path AND e.release = v.release AND e.position < v.position)
    -- What the first revision on record changed is known only if it was an install.
    WHERE r.position > 0 OR r.number = 1
)
WHERE before IS NOT after;

CREATE VIEW findings AS
SELECT f.id, l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision, r.id AS revision_id,
       f.baseline, f.baseline_id, f.kind, f.severity, f.first_severity,
       CASE WHEN f.resolved_at IS NOT NULL THEN 'resolved'
            WHEN a.finding IS NOT NULL OR f.declaration IS NOT NULL THEN 'acknowledged'
            ELSE 'open' END AS state,
       r.deployed_at, f.detected_at, f.resolved_at, f.resolved_revision, r.actor,
       CASE WHEN a.finding IS NULL THEN f.declaration
            ELSE json_object('by', 'person', 'reason', a.reason, 'at', a.at) END AS acknowledgement,
       json_extract(f.detail, '$.summary') AS summary,
       json_extract(f.detail, '$.reasons') AS reasons,
       json_extract(f.detail, '$.effects') AS effects,
       json_extract(f.detail, '$.keys') AS keys
FROM finding f
JOIN revision r ON r.pk = f.revision
JOIN release l ON l.pk = f.release
LEFT JOIN acknowledgement a ON a.finding = f.id;

CREATE VIEW coverage AS
SELECT 'watching' AS kind, cluster, driver, nullif(namespace, '') AS namespace, NULL AS release, NULL AS installation,
       NULL AS first_revision, NULL AS last_revision, since, until
FROM watch
UNION ALL
SELECT 'gap', cluster, driver, nullif(namespace, ''), NULL, NULL, NULL, NULL, stopped, since
FROM (SELECT *, lag(until) OVER (PARTITION BY cluster, driver, namespace ORDER BY since) AS stopped FROM watch)
WHERE stopped IS NOT NULL
UNION ALL
SELECT 'missing', l.cluster, r.driver, l.namespace, l.name, r.installation,
       CASE WHEN b.installation = r.installation THEN b.number + 1 ELSE 1 END, r.number - 1,
       CASE WHEN b.installation = r.installation THEN b.deployed_at ELSE r.first_deployed END, r.deployed_at
FROM revision r
JOIN release l ON l.pk = r.release
LEFT JOIN revision b ON b.release = r.release AND b.position = r.position - 1
-- An install that goes on counting, as after `install --replace`, follows no gap.
WHERE r.is_out_of_step AND r.number > 1 AND CASE WHEN b.installation = r.installation THEN r.number > b.number + 1
    ELSE r.number IS NOT b.number + 1 AND r.deployed_at > r.first_deployed END;
