-- This only adds, so a daemon of the release before can go on publishing while a fleet is upgraded.

SET LOCAL search_path = store;
UPDATE format SET version = 2;

-- What the auditor remembered after the revision `summary_of`, sealed. With it, a logbook that is
-- restored from a trimmed history judges the next revision as the whole history would have.
ALTER TABLE release ADD COLUMN summary bytea, ADD COLUMN summary_of text COLLATE "C";

-- What to add to the logbook's ordinals. They are 0 unless the logbook has counted from the start
-- again, as it does when a name comes back after retention has removed all of its release.
ALTER TABLE release ADD COLUMN deployment_offset bigint, ADD COLUMN event_offset bigint;

-- As in a logbook. They are null for what the release before has published.
ALTER TABLE revision ADD COLUMN rules text COLLATE "C", ADD COLUMN follows_first_sync boolean,
                     ADD COLUMN uid text COLLATE "C";
ALTER TABLE release ADD COLUMN resource_namespace text COLLATE "C";

-- The part that this one is a delta on.
ALTER TABLE part ADD COLUMN base bytea;
CREATE INDEX ON part (base) WHERE base IS NOT NULL;

-- For `verify`: keyed hashes of a revision with all its rows and of a release's own row, the revision
-- that came before, and the sealed names of the cluster's installed releases. An act counts once the
-- cluster's daemon has seen it.
ALTER TABLE revision ADD COLUMN digest bytea, ADD COLUMN follows text COLLATE "C";
ALTER TABLE release ADD COLUMN digest bytea;
ALTER TABLE cluster ADD COLUMN installed bytea;
ALTER TABLE event ADD COLUMN is_in_digest boolean;

-- JSON: the releases whose latest revision has no verdict.
ALTER TABLE cluster ADD COLUMN unjudged text COLLATE "C";

-- A view reads with the rights of its owner and a function with those of its caller. Through both,
-- every role that exists may ask, and sees only the clusters that it may see.
CREATE FUNCTION unjudged_releases()
RETURNS TABLE (cluster text, namespace text, name text, cause text) LANGUAGE sql STABLE AS $$
    SELECT c.cluster, u.namespace, u.name, u.cause
    FROM store.cluster c, json_to_recordset(c.unjudged::json) u (namespace text, name text, cause text)
$$;
CREATE VIEW unjudged AS SELECT * FROM unjudged_releases();
GRANT SELECT ON unjudged TO PUBLIC;

-- With the harm, which is null for the verdicts of the release before.
CREATE OR REPLACE VIEW public.findings AS
SELECT f.id, l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, f.baseline, f.baseline_id, f.kind, f.severity, f.first_severity,
       f.state, moment(r.deployed_at) AS deployed_at, moment(f.detected_at) AS detected_at,
       moment(f.resolved_at) AS resolved_at, f.resolved_revision, r.actor,
       CASE WHEN f.acknowledged_at IS NULL THEN f.declaration
            ELSE (SELECT to_json(a)::text FROM (
                SELECT 'person' AS by, f.reason, f.acknowledged_at AS at,
                       f.acknowledged_by AS user, f.until) a) END AS acknowledgement,
       document(f.detail) ->> 'summary' AS summary,
       document(f.detail) ->> 'reasons' AS reasons,
       document(f.detail) ->> 'effects' AS effects,
       document(f.detail) ->> 'keys' AS keys,
       (document(f.detail) ->> 'score')::bigint AS score,
       document(f.detail) ->> 'harm' AS harm
FROM standing f
JOIN revision r ON r.pk = f.revision
JOIN release l ON l.pk = f.release;

-- Its revision's `deployed_at`, so that one index has the findings in the order of their lists.
ALTER TABLE finding ADD COLUMN revision_time text COLLATE "C";
UPDATE finding SET revision_time = (SELECT deployed_at FROM revision WHERE pk = finding.revision);
CREATE FUNCTION date_finding() RETURNS trigger LANGUAGE plpgsql SET search_path = store AS $$
BEGIN
    NEW.revision_time := (SELECT deployed_at FROM revision WHERE pk = NEW.revision);
    RETURN NEW;
END $$;
CREATE TRIGGER dated BEFORE INSERT ON finding FOR EACH ROW EXECUTE FUNCTION date_finding();
CREATE INDEX
ON finding ((severity <> 'critical'), (severity <> 'warning'), harm DESC, revision_time DESC, id);

-- The overview goes from the latest revisions to the releases whose heads they are.
CREATE INDEX ON release (head);
-- It learns of all others from these, without reading their rows.
DROP INDEX release_cluster_namespace_idx;
CREATE INDEX ON release (cluster, namespace, driver);
CREATE INDEX ON release (name) WHERE head IS NOT NULL AND uninstalled_at IS NULL;
