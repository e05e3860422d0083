-- The archive of a fleet. The views in `public` are the promise to users; the schema `store` is not.
--
-- Its tables have the names, columns and meaning of those in SQLite, so that one statement reads
-- both, and times and JSON are text here too. Text sorts byte by byte, as there.
-- Only the keys differ: a revision goes by its id.

CREATE SCHEMA store;
SET LOCAL search_path = store;

-- One row. A program may use the archive if its own format lies between the two.
CREATE TABLE format (version bigint NOT NULL, oldest_accepted bigint NOT NULL);
INSERT INTO format VALUES (1, 1);

-- Which logbook publishes under each name, and the number of its last transaction.
CREATE TABLE cluster (
    cluster   text COLLATE "C" PRIMARY KEY,
    logbook   text COLLATE "C" NOT NULL,
    sequence  bigint NOT NULL,
    key_check bytea NOT NULL
);

CREATE TABLE release (
    pk             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    cluster        text COLLATE "C" NOT NULL REFERENCES cluster ON DELETE CASCADE,
    namespace      text COLLATE "C" NOT NULL,
    name           text COLLATE "C" NOT NULL,
    driver         text COLLATE "C",
    rules          text COLLATE "C",
    generation     bigint,
    head           text COLLATE "C",
    current        text COLLATE "C",
    status         text COLLATE "C",
    uninstalled_at text COLLATE "C",
    -- JSON: where the history that the cluster still has joins what only the archive has.
    seam           text COLLATE "C",
    UNIQUE (name, namespace, cluster)
);
CREATE INDEX ON release (cluster, namespace);

-- A release's sensitive values, sealed. They stay masked after a restore, even if the revision that
-- gave them away is gone.
CREATE TABLE review (release bigint PRIMARY KEY REFERENCES release ON DELETE CASCADE, secrets bytea NOT NULL);

CREATE TABLE part (
    cluster text COLLATE "C" NOT NULL REFERENCES cluster ON DELETE CASCADE,
    id      bytea NOT NULL,
    sealed  bytea NOT NULL,
    PRIMARY KEY (cluster, id)
);
ALTER TABLE part ALTER sealed SET STORAGE EXTERNAL;

-- When a release last needed a part. Without the key, nothing else tells which may be removed.
CREATE TABLE part_use (
    release bigint NOT NULL REFERENCES release ON DELETE CASCADE,
    cluster text COLLATE "C" NOT NULL,
    id      bytea NOT NULL,
    used_at text COLLATE "C" NOT NULL,
    PRIMARY KEY (release, id),
    FOREIGN KEY (cluster, id) REFERENCES part DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX ON part_use (id);

CREATE TABLE revision (
    pk                  text COLLATE "C" PRIMARY KEY,
    id                  text COLLATE "C" NOT NULL UNIQUE CHECK (id = pk),
    release             bigint NOT NULL,
    number              bigint NOT NULL,
    first_deployed      text COLLATE "C" NOT NULL,
    deployed_at         text COLLATE "C" NOT NULL,
    recorded_at         text COLLATE "C" NOT NULL,
    deleted_at          text COLLATE "C",
    written_at          text COLLATE "C",
    was_seen_in_cluster boolean NOT NULL,
    driver              text COLLATE "C" NOT NULL,
    record              bytea NOT NULL,
    record_size         bigint NOT NULL,
    record_values       bigint NOT NULL,
    status              text COLLATE "C" NOT NULL,
    chart               text COLLATE "C" NOT NULL,
    chart_version       text COLLATE "C" NOT NULL,
    app_version         text COLLATE "C" NOT NULL,
    subcharts           text COLLATE "C" NOT NULL,
    helm                bigint NOT NULL,
    client              text COLLATE "C",
    actor               text COLLATE "C",
    position            bigint NOT NULL,
    installation        bigint NOT NULL,
    parent              text COLLATE "C",
    baseline            text COLLATE "C",
    has_known_past      boolean NOT NULL,
    shown_status        text COLLATE "C" NOT NULL,
    missing_from        bigint,
    missing_since       text COLLATE "C",
    was_deployed        boolean NOT NULL,
    is_rollback         boolean NOT NULL,
    overrides           bigint NOT NULL,
    description         text COLLATE "C" NOT NULL,
    labels              text COLLATE "C",
    images              text COLLATE "C",
    user_changes        bigint NOT NULL,
    chart_changes       bigint NOT NULL,
    generation          bigint
);
CREATE INDEX ON revision (release, position);
CREATE INDEX ON revision (deployed_at);
CREATE INDEX ON revision (coalesce(written_at, deployed_at))
INCLUDE (written_at, deployed_at, release, user_changes, chart_changes);
CREATE INDEX ON revision (release) WHERE missing_from IS NOT NULL;

CREATE TABLE status (
    release     bigint NOT NULL,
    revision    text COLLATE "C" NOT NULL,
    status      text COLLATE "C" NOT NULL,
    at          text COLLATE "C" NOT NULL,
    actor       text COLLATE "C",
    description bytea NOT NULL,
    PRIMARY KEY (release, revision, status)
);

CREATE TABLE restore (
    release  bigint NOT NULL,
    revision text COLLATE "C" NOT NULL,
    after    text COLLATE "C" NOT NULL,
    at       text COLLATE "C" NOT NULL,
    PRIMARY KEY (release, at, revision, after)
);

CREATE TABLE watch (
    cluster   text COLLATE "C" NOT NULL REFERENCES cluster ON DELETE CASCADE,
    driver    text COLLATE "C" NOT NULL,
    namespace text COLLATE "C" NOT NULL,
    since     text COLLATE "C" NOT NULL,
    until     text COLLATE "C" NOT NULL,
    PRIMARY KEY (cluster, driver, namespace, since)
);

CREATE TABLE deployment (
    release    bigint NOT NULL,
    ordinal    bigint NOT NULL,
    revision   text COLLATE "C" NOT NULL,
    since      text COLLATE "C" NOT NULL,
    until      text COLLATE "C",
    is_restore boolean NOT NULL,
    PRIMARY KEY (release, ordinal)
);
CREATE INDEX ON deployment (revision);

CREATE FUNCTION key_of(path text) RETURNS bigint LANGUAGE sql STABLE
RETURN ('x' || left(encode(sha256(convert_to(path, 'UTF8')), 'hex'), 16))::bit(64)::bigint;

-- All clusters share these. A path may be longer than an entry of a B-tree, so its hash is its key.
CREATE TABLE path (
    pk       bigint PRIMARY KEY,
    path     text COLLATE "C" NOT NULL,
    has_list boolean NOT NULL,
    CHECK (pk = key_of(path))
);

CREATE TABLE leaf (
    release       bigint NOT NULL,
    position      bigint NOT NULL,
    path          bigint NOT NULL,
    until         bigint,
    changed_at    bigint,
    changes       bigint,
    origin        text COLLATE "C",
    value         text COLLATE "C",
    supplied      text COLLATE "C",
    chart_default text COLLATE "C",
    change        text COLLATE "C",
    before        text COLLATE "C",
    source        text COLLATE "C",
    PRIMARY KEY (release, path, position)
);
CREATE INDEX ON leaf (release, position);
CREATE INDEX ON leaf (path, changed_at) INCLUDE (release, source, changes) WHERE changes IS NOT NULL;

CREATE TABLE finding (
    id                text COLLATE "C" PRIMARY KEY,
    release           bigint NOT NULL,
    revision          text COLLATE "C" NOT NULL,
    baseline          bigint,
    baseline_id       text COLLATE "C",
    kind              text COLLATE "C" NOT NULL,
    severity          text COLLATE "C" NOT NULL,
    first_severity    text COLLATE "C" NOT NULL,
    detected_at       text COLLATE "C" NOT NULL,
    resolved_at       text COLLATE "C",
    resolved_revision bigint,
    declaration       text COLLATE "C",
    outstanding       text COLLATE "C" NOT NULL,
    defaulted         bigint NOT NULL,
    harm              bigint NOT NULL,
    detail            text COLLATE "C" NOT NULL
);
CREATE INDEX ON finding (release, revision);
CREATE INDEX ON finding (release) WHERE resolved_at IS NULL;

CREATE TABLE event (
    id           text COLLATE "C" PRIMARY KEY,
    release      bigint NOT NULL,
    ordinal      bigint,
    revision     text COLLATE "C",
    kind         text COLLATE "C" NOT NULL,
    at           text COLLATE "C" NOT NULL,
    actor        text COLLATE "C",
    reason       text COLLATE "C",
    finding      text COLLATE "C",
    until        text COLLATE "C",
    -- False for an act that was made here, until its cluster has it.
    is_delivered boolean NOT NULL DEFAULT false
);
CREATE INDEX ON event (at, id) INCLUDE (release);
CREATE INDEX ON event (release, ordinal);
CREATE INDEX ON event (revision);
CREATE INDEX ON event (finding, at) WHERE finding IS NOT NULL;
CREATE INDEX ON event (release) WHERE NOT is_delivered;

CREATE TABLE session (id text COLLATE "C" PRIMARY KEY, sealed bytea NOT NULL, expires_at text COLLATE "C" NOT NULL);

-- A foreign key would be checked for each of millions of rows.
CREATE FUNCTION forget_release() RETURNS trigger LANGUAGE plpgsql SET search_path = store AS $$
BEGIN
    DELETE FROM revision WHERE release = OLD.pk;
    DELETE FROM status WHERE release = OLD.pk;
    DELETE FROM restore WHERE release = OLD.pk;
    DELETE FROM deployment WHERE release = OLD.pk;
    DELETE FROM leaf WHERE release = OLD.pk;
    DELETE FROM finding WHERE release = OLD.pk;
    DELETE FROM event WHERE release = OLD.pk;
    RETURN OLD;
END $$;
CREATE TRIGGER forget BEFORE DELETE ON release FOR EACH ROW EXECUTE FUNCTION forget_release();

-- A time to the microsecond, cut and not rounded, so that it stays within its second.
CREATE FUNCTION moment(stamp text) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (left(stamp, 26) || 'Z')::timestamptz;

-- PostgreSQL cannot take apart JSON that holds a NUL.
CREATE FUNCTION document(written text) RETURNS json LANGUAGE sql IMMUTABLE
RETURN replace(written, '\u0000', '\ufffd')::json;

CREATE VIEW standing AS
SELECT f.*, a.reason, a.at AS acknowledged_at, a.actor AS acknowledged_by, a.until,
       CASE WHEN f.resolved_at IS NOT NULL THEN 'resolved'
            WHEN a.at IS NOT NULL OR f.declaration IS NOT NULL THEN 'acknowledged'
            ELSE 'open' END AS state
FROM finding f
LEFT JOIN (SELECT DISTINCT ON (finding, release) * FROM event WHERE finding IS NOT NULL
           ORDER BY finding, release, at DESC, id DESC) a
    ON (a.finding, a.release) = (f.id, f.release) AND a.kind = 'acknowledgement'
    AND (a.until IS NULL OR moment(a.until) > statement_timestamp());

-- Roles. Each gets policies of its own, so the tables need no list of who is who.

CREATE PROCEDURE admit(role name, duty text, cluster_name text)
LANGUAGE plpgsql SET search_path = store AS $$
DECLARE
    of_cluster CONSTANT name[] := '{cluster,release,part,watch}';
    of_release CONSTANT name[] := '{review,part_use,revision,status,restore,deployment,leaf,finding,event}';
    t name;
BEGIN
    -- Before any grant, which a vacuum of the same table would wait for while we wait for it.
    -- `cluster` is first, as in a publication.
    IF duty <> 'read' THEN
        FOREACH t IN ARRAY of_cluster || of_release LOOP
            EXECUTE format('LOCK TABLE %I', t);
        END LOOP;
    END IF;
    EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), role);
    IF duty <> 'publish' THEN
        EXECUTE format('GRANT USAGE ON SCHEMA public TO %I', role);
        EXECUTE format('GRANT SELECT ON public.revisions, public.deployments, public.images,
            public.revision_values, public.value_changes, public.events, public.findings,
            public.coverage TO %I', role);
    END IF;
    IF duty = 'read' THEN
        RETURN;
    END IF;
    EXECUTE format('GRANT USAGE ON SCHEMA store TO %I', role);
    EXECUTE format('GRANT SELECT ON format, path TO %I', role);
    FOREACH t IN ARRAY of_cluster || of_release LOOP
        EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %I TO %I', t, role);
        EXECUTE format('CREATE POLICY %I ON %I TO %I USING (%s)',
            md5(role || duty || coalesce(cluster_name, '')), t, role,
            CASE WHEN duty = 'serve' THEN 'true'
                 WHEN t = ANY (of_cluster) THEN format('cluster = %L', cluster_name)
                 ELSE format('EXISTS (SELECT FROM release own WHERE own.pk = %I.release)', t) END);
    END LOOP;
    IF duty = 'serve' THEN
        EXECUTE format('GRANT SELECT, INSERT, DELETE ON session TO %I', role);
        EXECUTE format('GRANT SELECT ON standing TO %I', role);
    ELSE
        EXECUTE format('GRANT INSERT, UPDATE (has_list) ON path TO %I', role);
    END IF;
EXCEPTION WHEN duplicate_object THEN
    NULL; -- It has been given the same before.
END $$;
REVOKE ALL ON PROCEDURE admit FROM PUBLIC;

-- One cluster must not hide another's lists from a search.
CREATE FUNCTION keep_list() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.has_list := NEW.has_list OR OLD.has_list;
    RETURN NEW;
END $$;
CREATE TRIGGER keep_list BEFORE UPDATE ON path FOR EACH ROW EXECUTE FUNCTION keep_list();

ALTER TABLE cluster ENABLE ROW LEVEL SECURITY;
ALTER TABLE release ENABLE ROW LEVEL SECURITY;
ALTER TABLE review ENABLE ROW LEVEL SECURITY;
ALTER TABLE part ENABLE ROW LEVEL SECURITY;
ALTER TABLE part_use ENABLE ROW LEVEL SECURITY;
ALTER TABLE watch ENABLE ROW LEVEL SECURITY;
ALTER TABLE revision ENABLE ROW LEVEL SECURITY;
ALTER TABLE status ENABLE ROW LEVEL SECURITY;
ALTER TABLE restore ENABLE ROW LEVEL SECURITY;
ALTER TABLE deployment ENABLE ROW LEVEL SECURITY;
ALTER TABLE leaf ENABLE ROW LEVEL SECURITY;
ALTER TABLE finding ENABLE ROW LEVEL SECURITY;
ALTER TABLE event ENABLE ROW LEVEL SECURITY;

-- Views, with the names and columns of SQLite's.

CREATE VIEW public.revisions AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, r.position, r.shown_status AS status, r.chart, r.chart_version,
       r.app_version, r.description, r.actor, r.client, r.driver, r.overrides, r.is_rollback,
       r.deleted_at IS NULL AS in_cluster, moment(r.deployed_at) AS deployed_at,
       moment(r.recorded_at) AS recorded_at, moment(d.since) AS deployed_from,
       moment(d.until) AS deployed_until, r.baseline AS baseline_id,
       coalesce(r.labels, '{}') AS labels
FROM revision r
JOIN release l ON l.pk = r.release
LEFT JOIN deployment d ON (d.release, d.revision) = (r.release, r.pk) AND NOT EXISTS (
    SELECT FROM deployment later
    WHERE (later.release, later.revision) = (d.release, d.revision) AND later.ordinal > d.ordinal);

CREATE VIEW public.deployments AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, moment(d.since) AS deployed_from, moment(d.until) AS deployed_until,
       d.is_restore
FROM deployment d
JOIN revision r ON r.pk = d.revision
JOIN release l ON l.pk = d.release;

CREATE VIEW public.revision_values AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, p.path, v.value, v.origin, v.chart_default
FROM release l
JOIN leaf v ON v.release = l.pk
JOIN path p ON p.pk = v.path
JOIN revision r ON r.release = v.release AND r.position >= v.position
    AND r.position < coalesce(v.until, 9223372036854775807)
WHERE v.value IS NOT NULL;

CREATE VIEW public.value_changes AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, r.shown_status AS status, moment(r.deployed_at) AS deployed_at, r.actor,
       p.path, v.change, v.before, CASE WHEN v.change <> 'removed' THEN v.value END AS after,
       v.source, r.was_deployed, r.missing_from IS NOT NULL AS follows_gap
FROM revision r
JOIN release l ON l.pk = r.release
JOIN leaf v ON v.release = r.release AND v.position = r.position
JOIN path p ON p.pk = v.path
WHERE v.changes IS NOT NULL;

CREATE VIEW public.images AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, i ->> 0 AS resource, i ->> 1 AS container, i ->> 2 AS image
FROM revision r
JOIN release l ON l.pk = r.release
CROSS JOIN json_array_elements(document(r.images)) i;

CREATE VIEW public.events AS
SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
       r.id AS revision_id, e.kind, moment(e.at) AS at, e.actor, e.reason, e.finding,
       moment(e.until) AS until, coalesce(r.labels, '{}') AS labels
FROM event e
JOIN release l ON l.pk = e.release
LEFT JOIN revision r ON r.pk = e.revision;

CREATE VIEW public.findings AS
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
       (document(f.detail) ->> 'score')::bigint AS score
FROM standing f
JOIN revision r ON r.pk = f.revision
JOIN release l ON l.pk = f.release;

CREATE VIEW public.coverage AS
SELECT 'watching' AS kind, cluster, driver, nullif(namespace, '') AS namespace,
       NULL::text AS release, NULL::bigint AS installation, NULL::bigint AS first_revision,
       NULL::bigint AS last_revision, moment(since) AS since, moment(until) AS until
FROM watch
UNION ALL
SELECT 'gap', cluster, driver, nullif(namespace, ''), NULL, NULL, NULL, NULL, moment(stopped),
       moment(since)
FROM (SELECT *, lag(until) OVER (PARTITION BY cluster, driver, namespace ORDER BY since) AS stopped
      FROM watch) stretches
WHERE stopped IS NOT NULL
UNION ALL
SELECT 'missing', l.cluster, r.driver, l.namespace, l.name, r.installation, r.missing_from,
       r.number - 1, moment(r.missing_since), moment(r.deployed_at)
FROM revision r
JOIN release l ON l.pk = r.release
WHERE r.missing_from IS NOT NULL;
