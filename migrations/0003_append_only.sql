-- Why the last review could not judge the release, or null.
ALTER TABLE release ADD COLUMN problem TEXT;

-- Not for users: the releases whose latest revision has no verdict. Either the review failed, or
-- Helm has a record that cannot be read and none with a higher number that can.
CREATE VIEW unjudged AS
SELECT cluster, namespace, name, min(cause) AS cause FROM (
    SELECT cluster, namespace, name, problem AS cause FROM release WHERE problem IS NOT NULL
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
          AND r.number > o.number AND r.deleted_at IS NULL))
GROUP BY cluster, namespace, name;

-- Whether the revision turned up after the first list of its scope. No deployer's clock has a say.
ALTER TABLE revision ADD COLUMN follows_first_sync INTEGER NOT NULL DEFAULT 0;

-- The UID of the object that held it, by which a cluster is recognised under another name.
ALTER TABLE revision ADD COLUMN uid TEXT;
UPDATE revision SET uid = nullif(substr(o.version, 1, instr(o.version, '/') - 1), '')
FROM object o WHERE o.revision = revision.id;
