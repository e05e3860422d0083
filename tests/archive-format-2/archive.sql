SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA store;
CREATE PROCEDURE store.admit(IN role name, IN duty text, IN cluster_name text)
    LANGUAGE plpgsql
    SET search_path TO 'store'
    AS $$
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
CREATE FUNCTION store.date_finding() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'store'
    AS $$
BEGIN
    NEW.revision_time := (SELECT deployed_at FROM revision WHERE pk = NEW.revision);
    RETURN NEW;
END $$;
CREATE FUNCTION store.document(written text) RETURNS json
    LANGUAGE sql IMMUTABLE
    RETURN (replace(written, '\u0000'::text, '\ufffd'::text))::json;
CREATE FUNCTION store.forget_release() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'store'
    AS $$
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
CREATE FUNCTION store.keep_list() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.has_list := NEW.has_list OR OLD.has_list;
    RETURN NEW;
END $$;
CREATE FUNCTION store.key_of(path text) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN ((('x'::text || "left"(encode(sha256(convert_to(path, 'UTF8'::name)), 'hex'::text), 16)))::bit(64))::bigint;
CREATE FUNCTION store.moment(stamp text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    RETURN (("left"(stamp, 26) || 'Z'::text))::timestamp with time zone;
CREATE FUNCTION store.unjudged_releases() RETURNS TABLE(cluster text, namespace text, name text, cause text)
    LANGUAGE sql STABLE
    AS $$
    SELECT c.cluster, u.namespace, u.name, u.cause
    FROM store.cluster c, json_to_recordset(c.unjudged::json) u (namespace text, name text, cause text)
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE store.release (
    pk bigint NOT NULL,
    cluster text NOT NULL COLLATE pg_catalog."C",
    namespace text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    driver text COLLATE pg_catalog."C",
    rules text COLLATE pg_catalog."C",
    generation bigint,
    head text COLLATE pg_catalog."C",
    current text COLLATE pg_catalog."C",
    status text COLLATE pg_catalog."C",
    uninstalled_at text COLLATE pg_catalog."C",
    seam text COLLATE pg_catalog."C",
    summary bytea,
    summary_of text COLLATE pg_catalog."C",
    deployment_offset bigint,
    event_offset bigint,
    resource_namespace text COLLATE pg_catalog."C",
    digest bytea
);
CREATE TABLE store.revision (
    pk text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    release bigint NOT NULL,
    number bigint NOT NULL,
    first_deployed text NOT NULL COLLATE pg_catalog."C",
    deployed_at text NOT NULL COLLATE pg_catalog."C",
    recorded_at text NOT NULL COLLATE pg_catalog."C",
    deleted_at text COLLATE pg_catalog."C",
    written_at text COLLATE pg_catalog."C",
    was_seen_in_cluster boolean NOT NULL,
    driver text NOT NULL COLLATE pg_catalog."C",
    record bytea NOT NULL,
    record_size bigint NOT NULL,
    record_values bigint NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    chart text NOT NULL COLLATE pg_catalog."C",
    chart_version text NOT NULL COLLATE pg_catalog."C",
    app_version text NOT NULL COLLATE pg_catalog."C",
    subcharts text NOT NULL COLLATE pg_catalog."C",
    helm bigint NOT NULL,
    client text COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    installation bigint NOT NULL,
    parent text COLLATE pg_catalog."C",
    baseline text COLLATE pg_catalog."C",
    has_known_past boolean NOT NULL,
    shown_status text NOT NULL COLLATE pg_catalog."C",
    missing_from bigint,
    missing_since text COLLATE pg_catalog."C",
    was_deployed boolean NOT NULL,
    is_rollback boolean NOT NULL,
    overrides bigint NOT NULL,
    description text NOT NULL COLLATE pg_catalog."C",
    labels text COLLATE pg_catalog."C",
    images text COLLATE pg_catalog."C",
    user_changes bigint NOT NULL,
    chart_changes bigint NOT NULL,
    generation bigint,
    rules text COLLATE pg_catalog."C",
    follows_first_sync boolean,
    uid text COLLATE pg_catalog."C",
    digest bytea,
    follows text COLLATE pg_catalog."C",
    CONSTRAINT revision_check CHECK ((id = pk))
);
CREATE TABLE store.watch (
    cluster text NOT NULL COLLATE pg_catalog."C",
    driver text NOT NULL COLLATE pg_catalog."C",
    namespace text NOT NULL COLLATE pg_catalog."C",
    since text NOT NULL COLLATE pg_catalog."C",
    until text NOT NULL COLLATE pg_catalog."C"
);
CREATE VIEW public.coverage AS
 SELECT 'watching'::text AS kind,
    watch.cluster,
    watch.driver,
    NULLIF(watch.namespace, ''::text) AS namespace,
    NULL::text AS release,
    NULL::bigint AS installation,
    NULL::bigint AS first_revision,
    NULL::bigint AS last_revision,
    store.moment(watch.since) AS since,
    store.moment(watch.until) AS until
   FROM store.watch
UNION ALL
 SELECT 'gap'::text AS kind,
    stretches.cluster,
    stretches.driver,
    NULLIF(stretches.namespace, ''::text) AS namespace,
    NULL::text AS release,
    NULL::bigint AS installation,
    NULL::bigint AS first_revision,
    NULL::bigint AS last_revision,
    store.moment(stretches.stopped) AS since,
    store.moment(stretches.since) AS until
   FROM ( SELECT watch.cluster,
            watch.driver,
            watch.namespace,
            watch.since,
            watch.until,
            lag(watch.until) OVER (PARTITION BY watch.cluster, watch.driver, watch.namespace ORDER BY watch.since) AS stopped
           FROM store.watch) stretches
  WHERE (stretches.stopped IS NOT NULL)
UNION ALL
 SELECT 'missing'::text AS kind,
    l.cluster,
    r.driver,
    l.namespace,
    l.name AS release,
    r.installation,
    r.missing_from AS first_revision,
    (r.number - 1) AS last_revision,
    store.moment(r.missing_since) AS since,
    store.moment(r.deployed_at) AS until
   FROM (store.revision r
     JOIN store.release l ON ((l.pk = r.release)))
  WHERE (r.missing_from IS NOT NULL);
CREATE TABLE store.deployment (
    release bigint NOT NULL,
    ordinal bigint NOT NULL,
    revision text NOT NULL COLLATE pg_catalog."C",
    since text NOT NULL COLLATE pg_catalog."C",
    until text COLLATE pg_catalog."C",
    is_restore boolean NOT NULL
);
CREATE VIEW public.deployments AS
 SELECT l.cluster,
    l.namespace,
    l.name AS release,
    r.installation,
    r.number AS revision,
    r.id AS revision_id,
    store.moment(d.since) AS deployed_from,
    store.moment(d.until) AS deployed_until,
    d.is_restore
   FROM ((store.deployment d
     JOIN store.revision r ON ((r.pk = d.revision)))
     JOIN store.release l ON ((l.pk = d.release)));
CREATE TABLE store.event (
    id text NOT NULL COLLATE pg_catalog."C",
    release bigint NOT NULL,
    ordinal bigint,
    revision text COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    at text NOT NULL COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    reason text COLLATE pg_catalog."C",
    finding text COLLATE pg_catalog."C",
    until text COLLATE pg_catalog."C",
    is_delivered boolean DEFAULT false NOT NULL,
    is_in_digest boolean
);
CREATE VIEW public.events AS
 SELECT l.cluster,
    l.namespace,
    l.name AS release,
    r.installation,
    r.number AS revision,
    r.id AS revision_id,
    e.kind,
    store.moment(e.at) AS at,
    e.actor,
    e.reason,
    e.finding,
    store.moment(e.until) AS until,
    COALESCE(r.labels, '{}'::text) AS labels
   FROM ((store.event e
     JOIN store.release l ON ((l.pk = e.release)))
     LEFT JOIN store.revision r ON ((r.pk = e.revision)));
CREATE TABLE store.finding (
    id text NOT NULL COLLATE pg_catalog."C",
    release bigint NOT NULL,
    revision text NOT NULL COLLATE pg_catalog."C",
    baseline bigint,
    baseline_id text COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    severity text NOT NULL COLLATE pg_catalog."C",
    first_severity text NOT NULL COLLATE pg_catalog."C",
    detected_at text NOT NULL COLLATE pg_catalog."C",
    resolved_at text COLLATE pg_catalog."C",
    resolved_revision bigint,
    declaration text COLLATE pg_catalog."C",
    outstanding text NOT NULL COLLATE pg_catalog."C",
    defaulted bigint NOT NULL,
    harm bigint NOT NULL,
    detail text NOT NULL COLLATE pg_catalog."C",
    revision_time text COLLATE pg_catalog."C"
);
CREATE VIEW store.standing AS
 SELECT f.id,
    f.release,
    f.revision,
    f.baseline,
    f.baseline_id,
    f.kind,
    f.severity,
    f.first_severity,
    f.detected_at,
    f.resolved_at,
    f.resolved_revision,
    f.declaration,
    f.outstanding,
    f.defaulted,
    f.harm,
    f.detail,
    a.reason,
    a.at AS acknowledged_at,
    a.actor AS acknowledged_by,
    a.until,
        CASE
            WHEN (f.resolved_at IS NOT NULL) THEN 'resolved'::text
            WHEN ((a.at IS NOT NULL) OR (f.declaration IS NOT NULL)) THEN 'acknowledged'::text
            ELSE 'open'::text
        END AS state
   FROM (store.finding f
     LEFT JOIN ( SELECT DISTINCT ON (event.finding, event.release) event.id,
            event.release,
            event.ordinal,
            event.revision,
            event.kind,
            event.at,
            event.actor,
            event.reason,
            event.finding,
            event.until,
            event.is_delivered
           FROM store.event
          WHERE (event.finding IS NOT NULL)
          ORDER BY event.finding, event.release, event.at DESC, event.id DESC) a ON ((((a.finding = f.id) AND (a.release = f.release)) AND (a.kind = 'acknowledgement'::text) AND ((a.until IS NULL) OR (store.moment(a.until) > statement_timestamp())))));
CREATE VIEW public.findings AS
 SELECT f.id,
    l.cluster,
    l.namespace,
    l.name AS release,
    r.installation,
    r.number AS revision,
    r.id AS revision_id,
    f.baseline,
    f.baseline_id,
    f.kind,
    f.severity,
    f.first_severity,
    f.state,
    store.moment(r.deployed_at) AS deployed_at,
    store.moment(f.detected_at) AS detected_at,
    store.moment(f.resolved_at) AS resolved_at,
    f.resolved_revision,
    r.actor,
        CASE
            WHEN (f.acknowledged_at IS NULL) THEN f.declaration
            ELSE ( SELECT (to_json(a.*))::text AS to_json
               FROM ( SELECT 'person'::text AS by,
                        f.reason,
                        f.acknowledged_at AS at,
                        f.acknowledged_by AS "user",
                        f.until) a)
        END AS acknowledgement,
    (store.document(f.detail) ->> 'summary'::text) AS summary,
    (store.document(f.detail) ->> 'reasons'::text) AS reasons,
    (store.document(f.detail) ->> 'effects'::text) AS effects,
    (store.document(f.detail) ->> 'keys'::text) AS keys,
    ((store.document(f.detail) ->> 'score'::text))::bigint AS score,
    (store.document(f.detail) ->> 'harm'::text) AS harm
   FROM ((store.standing f
     JOIN store.revision r ON ((r.pk = f.revision)))
     JOIN store.release l ON ((l.pk = f.release)));
CREATE VIEW public.images AS
 SELECT l.cluster,
    l.namespace,
    l.name AS release,
    r.installation,
    r.number AS revision,
    r.id AS revision_id,
    (i.value ->> 0) AS resource,
    (i.value ->> 1) AS container,
    (i.value ->> 2) AS image
   FROM ((store.revision r
     JOIN store.release l ON ((l.pk = r.release)))
     CROSS JOIN LATERAL json_array_elements(store.document(r.images)) i(value));
CREATE TABLE store.leaf (
    release bigint NOT NULL,
    "position" bigint NOT NULL,
    path bigint NOT NULL,
    until bigint,
    changed_at bigint,
    changes bigint,
    origin text COLLATE pg_catalog."C",
    value text COLLATE pg_catalog."C",
    supplied text COLLATE pg_catalog."C",
    chart_default text COLLATE pg_catalog."C",
    change text COLLATE pg_catalog."C",
    before text COLLATE pg_catalog."C",
    source text COLLATE pg_catalog."C"
);
CREATE TABLE store.path (
    pk bigint NOT NULL,
    path text NOT NULL COLLATE pg_catalog."C",
    has_list boolean NOT NULL,
    CONSTRAINT path_check CHECK ((pk = store.key_of(path)))
);
CREATE VIEW public.revision_values AS
 SELECT l.cluster,
    l.namespace,
    l.name AS release,
    r.installation,
    r.number AS revision,
    r.id AS revision_id,
    p.path,
    v.value,
    v.origin,
    v.chart_default
   FROM (((store.release l
     JOIN store.leaf v ON ((v.release = l.pk)))
     JOIN store.path p ON ((p.pk = v.path)))
     JOIN store.revision r ON (((r.release = v.release) AND (r."position" >= v."position") AND (r."position" < COALESCE(v.until, '9223372036854775807'::bigint)))))
  WHERE (v.value IS NOT NULL);
CREATE VIEW public.revisions AS
 SELECT l.cluster,
    l.namespace,
    l.name AS release,
    r.installation,
    r.number AS revision,
    r.id AS revision_id,
    r."position",
    r.shown_status AS status,
    r.chart,
    r.chart_version,
    r.app_version,
    r.description,
    r.actor,
    r.client,
    r.driver,
    r.overrides,
    r.is_rollback,
    (r.deleted_at IS NULL) AS in_cluster,
    store.moment(r.deployed_at) AS deployed_at,
    store.moment(r.recorded_at) AS recorded_at,
    store.moment(d.since) AS deployed_from,
    store.moment(d.until) AS deployed_until,
    r.baseline AS baseline_id,
    COALESCE(r.labels, '{}'::text) AS labels
   FROM ((store.revision r
     JOIN store.release l ON ((l.pk = r.release)))
     LEFT JOIN store.deployment d ON ((((d.release = r.release) AND (d.revision = r.pk)) AND (NOT (EXISTS ( SELECT
           FROM store.deployment later
          WHERE (((later.release = d.release) AND (later.revision = d.revision)) AND (later.ordinal > d.ordinal))))))));
CREATE VIEW public.value_changes AS
 SELECT l.cluster,
    l.namespace,
    l.name AS release,
    r.installation,
    r.number AS revision,
    r.id AS revision_id,
    r.shown_status AS status,
    store.moment(r.deployed_at) AS deployed_at,
    r.actor,
    p.path,
    v.change,
    v.before,
        CASE
            WHEN (v.change <> 'removed'::text) THEN v.value
            ELSE NULL::text
        END AS after,
    v.source,
    r.was_deployed,
    (r.missing_from IS NOT NULL) AS follows_gap
   FROM (((store.revision r
     JOIN store.release l ON ((l.pk = r.release)))
     JOIN store.leaf v ON (((v.release = r.release) AND (v."position" = r."position"))))
     JOIN store.path p ON ((p.pk = v.path)))
  WHERE (v.changes IS NOT NULL);
CREATE TABLE store.cluster (
    cluster text NOT NULL COLLATE pg_catalog."C",
    logbook text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    key_check bytea NOT NULL,
    installed bytea,
    unjudged text COLLATE pg_catalog."C"
);
CREATE TABLE store.format (
    version bigint NOT NULL,
    oldest_accepted bigint NOT NULL
);
CREATE TABLE store.part (
    cluster text NOT NULL COLLATE pg_catalog."C",
    id bytea NOT NULL,
    sealed bytea NOT NULL,
    base bytea
);
ALTER TABLE ONLY store.part ALTER COLUMN sealed SET STORAGE EXTERNAL;
CREATE TABLE store.part_use (
    release bigint NOT NULL,
    cluster text NOT NULL COLLATE pg_catalog."C",
    id bytea NOT NULL,
    used_at text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE store.release ALTER COLUMN pk ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME store.release_pk_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE store.restore (
    release bigint NOT NULL,
    revision text NOT NULL COLLATE pg_catalog."C",
    after text NOT NULL COLLATE pg_catalog."C",
    at text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE store.review (
    release bigint NOT NULL,
    secrets bytea NOT NULL
);
CREATE TABLE store.session (
    id text NOT NULL COLLATE pg_catalog."C",
    sealed bytea NOT NULL,
    expires_at text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE store.status (
    release bigint NOT NULL,
    revision text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    at text NOT NULL COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    description bytea NOT NULL
);
CREATE VIEW store.unjudged AS
 SELECT unjudged_releases.cluster,
    unjudged_releases.namespace,
    unjudged_releases.name,
    unjudged_releases.cause
   FROM store.unjudged_releases() unjudged_releases(cluster, namespace, name, cause);
COPY store.cluster (cluster, logbook, sequence, key_check, installed, unjudged) FROM stdin;
eu	baf712300cfa30d3084dd4ba7140b7f6	1	\\x9af9ea87eb90feb83ae1273015357d5b	\\x17a0fae1b36c4eefb30850482d8f1252865958c0226bc45d1cfc944a59589b72bd3b1d38ae2ece4ff73036bfc9a3df22b92849325e5e767f0739	[]
\.
COPY store.deployment (release, ordinal, revision, since, until, is_restore) FROM stdin;
1	0	2a1b8b7245991726	2026-03-02T09:00:00.000000000Z	2026-03-02T10:00:00.000000000Z	f
1	1	eefed72bc560832a	2026-03-02T10:00:00.000000000Z	\N	f
\.
COPY store.event (id, release, ordinal, revision, kind, at, actor, reason, finding, until, is_delivered, is_in_digest) FROM stdin;
2a1b8b7245991726-0	1	0	2a1b8b7245991726	install	2026-03-02T09:00:00.000000000Z	\N	\N	\N	\N	t	\N
eefed72bc560832a-1	1	1	eefed72bc560832a	upgrade	2026-03-02T10:00:00.000000000Z	\N	\N	\N	\N	t	\N
\.
COPY store.finding (id, release, revision, baseline, baseline_id, kind, severity, first_severity, detected_at, resolved_at, resolved_revision, declaration, outstanding, defaulted, harm, detail, revision_time) FROM stdin;
2245cff74500	1	eefed72bc560832a	1	2a1b8b7245991726	values-lost	critical	critical	2027-01-02T06:22:01.387843619Z	\N	\N	\N	["replicaCount","resources.limits.memory","resources.requests.cpu","resources.requests.memory","config.gatewayTimeout","config.gatewayUrl","config.profile","podAnnotations.example\\\\.org/team"]	7	4294967306	{"summary":"Revision 2 lost 8 of the 9 values that revision 1 overrode; 7 fell back to chart defaults.","harm":"capacity","reasons":["Only image.tag was supplied: probably `helm upgrade --set` without the values files.","None of the earlier settings was kept, and 1 value would fit a `--set`.","Little is left: 1 override."],"effects":["Deployment/app: replicas 6 to 2","Deployment/app: checksum/values changed"],"effects_by_field":[{"resource":"Deployment/app","kind":"changed","harm":"capacity","field":"replicas","values":["6","2"]},{"resource":"Deployment/app","kind":"changed","harm":"none","field":"checksum/values"}],"advice":"","keys":[{"path":"replicaCount","before":6,"after":2,"outcome":"default","note":null},{"path":"resources.limits.memory","before":"2Gi","after":"512Mi","outcome":"default","note":null},{"path":"resources.requests.cpu","before":"500m","after":"50m","outcome":"default","note":null},{"path":"resources.requests.memory","before":"1Gi","after":"256Mi","outcome":"default","note":null},{"path":"config.gatewayTimeout","before":"2s","after":"5s","outcome":"default","note":null},{"path":"config.gatewayUrl","before":"https://pay.example.org","after":"https://sandbox.example.org","outcome":"default","note":null},{"path":"config.profile","before":"prod","after":"","outcome":"default","note":null},{"path":"podAnnotations.example\\\\.org/team","before":"payments","after":null,"outcome":"removed","note":null}],"cause":"hand-set","score":40,"signs":[{"name":"hand-set","points":24},{"name":"extent","points":10},{"name":"long-held","points":5},{"name":"harm","points":1}],"nearly_paged":false,"chart_version":"1.0.0","baseline_chart_version":"1.0.0","kept":false,"returns_to":[],"not_read":[],"controller":null,"resource_namespace":"shop","deleted_claims":[],"is_plain_rollback_enough":true,"retries":null,"effects_put_right":[]}	2026-03-02T10:00:00.000000000Z
\.
COPY store.format (version, oldest_accepted) FROM stdin;
2	1
\.
COPY store.leaf (release, "position", path, until, changed_at, changes, origin, value, supplied, chart_default, change, before, source) FROM stdin;
1	0	-1003130555567199589	\N	1772442000	1	default	true	\N	\N	added	\N	chart
1	0	-2071175652789809049	\N	1772442000	1	default	"SE"	\N	\N	added	\N	chart
1	0	-5202939524404972121	1	1772442000	1	supplied	"2s"	\N	"5s"	added	\N	user
1	0	-5890023988245511054	1	1772442000	1	supplied	"https://pay.example.org"	\N	"https://sandbox.example.org"	added	\N	user
1	0	8677840156678547627	\N	1772442000	1	default	1024	\N	\N	added	\N	chart
1	0	-5414518384817765635	1	1772442000	1	supplied	"prod"	\N	""	added	\N	user
1	0	9035830819390292737	\N	1772442000	1	default	""	\N	\N	added	\N	chart
1	0	-4723316908991488729	\N	1772442000	1	default	""	\N	\N	added	\N	chart
1	0	-5227753657228217747	\N	1772442000	1	default	[]	\N	\N	added	\N	chart
1	0	-5417879344170492251	\N	1772442000	1	default	"eu"	\N	\N	added	\N	chart
1	0	2404846229804114259	\N	1772442000	1	default	"example.org/payments-api"	\N	\N	added	\N	chart
1	0	4802946010829991373	1	1772442000	1	supplied	"1.4.0"	\N	"1.0.0"	added	\N	user
1	0	-3738767234990577900	\N	1772442000	1	default	""	\N	\N	added	\N	chart
1	0	-8985346582367933253	1	1772442000	1	supplied	"payments"	\N	\N	added	\N	user
1	0	-8551072635490119438	\N	\N	\N	default	null	\N	\N	\N	\N	\N
1	0	1440788546982728878	1	1772442000	1	supplied	6	\N	2	added	\N	user
1	0	-1563690441072293277	1	1772442000	1	supplied	"2Gi"	\N	"512Mi"	added	\N	user
1	0	-9175625720137098914	1	1772442000	1	supplied	"500m"	\N	"50m"	added	\N	user
1	0	-9054114103961165909	1	1772442000	1	supplied	"1Gi"	\N	"256Mi"	added	\N	user
1	0	-4645529962048077976	\N	1772442000	1	default	[{"key":"spot","operator":"Exists"},{"key":"batch","operator":"Exists"}]	\N	\N	added	\N	chart
1	1	-5202939524404972121	\N	1772445600	1	default	"5s"	\N	\N	changed	"2s"	user
1	1	-5890023988245511054	\N	1772445600	1	default	"https://sandbox.example.org"	\N	\N	changed	"https://pay.example.org"	user
1	1	-5414518384817765635	\N	1772445600	1	default	""	\N	\N	changed	"prod"	user
1	1	4802946010829991373	\N	1772445600	1	supplied	"1.4.1"	\N	"1.0.0"	changed	"1.4.0"	user
1	1	-8985346582367933253	\N	1772445600	1	\N	\N	\N	\N	removed	"payments"	user
1	1	1440788546982728878	\N	1772445600	1	default	2	\N	\N	changed	6	user
1	1	-1563690441072293277	\N	1772445600	1	default	"512Mi"	\N	\N	changed	"2Gi"	user
1	1	-9175625720137098914	\N	1772445600	1	default	"50m"	\N	\N	changed	"500m"	user
1	1	-9054114103961165909	\N	1772445600	1	default	"256Mi"	\N	\N	changed	"1Gi"	user
1	1	808446900710037068	\N	\N	\N	default	{}	\N	\N	\N	\N	\N
\.
COPY store.part (cluster, id, sealed, base) FROM stdin;
eu	\\x8c37be3b72fe88467e6888a35ea26f60	\\xe7618e36c932916ea899ae9b22d9bd55634030473ec1b8b828d9201e57eeb426874d7947930753c96713115bc4d9c3f48a3077001168103b8b8c87eec0a4e38105b20a0aa26d9cd4975db6f372d6c75a968fed6ba385883537603e744856c07edfd5299489e73030db7535602abb968b78804bfd74b8ce358a69a9c2e29c551e22f1a156f679f5ed1e83b5468b1bcffe1b25ce0388053dcf10951f99366224ffb75f1a3c73a269836a8d2b28f05b7f1933815ff7c8f54796f68a29d0041f937410e74af1bb7308768e6c4ce58e87c53509f9b1a09bd23c0a00d805302f1016bda9c7cd4c32a58a82aba1621f54fa838d396551f4d0b1d1c20c1bdd51a12789808a6bad2787f52143ef1eeb4ff10acc7ca098fcd7b357c47e4fc0874e0f0d309b060ef4027ecbf7b0a9f269eca30b63d7af80d7ce31ace241607338f8dd9397ad805c77214668a16d5f44952ae05a8da62b365cbf2290ae1fe3f0162709ebdf2c2a9a7801814ab96a6c65c82c30dd315999e1af3e26cbbc17ebe5f203c8b6234ff788859227dcc118837cc9849ce524e16e2072	\N
eu	\\xeeb651119afba4f4a5e331f1fb740392	\\xc512daa8b6260ee6223c9a4ea6fb052030b311b80f4b63dfb52df41e422b8f1832c6d85110d44546a590c9914ed8a94fe8e0c2c76ded03a60dc9f11928afc9d295be4d8a77805bc6d132f7d3240d0fb8488833ecd71e9999342cc2ff16b85bc43101b55652d4815060ec45569628f7a862a08406f8811ead1b22e58a3159e41954a66a1c373d1c5ab83a8537ce80751b9032e47cc5364e690c3d92662059d3ad42f8825f39908d692452cbf25e519c911e05b2821e79bd0dcbea287dc487ec1c1eff3fec4504922c5d41e0f28e865fa7f196bc8939622647b8d383bec94ea473b4cfb5b6454c5d6d3747cd9b9ec6c4d22749a3ec79061eea9f59f9ebd9196f5e9e96ef62ebba06b80136be5dc1735b0cdd627c2cad880c1e14fd8b25b0c7d6be6c04c3ee12a9de82da6216ba3009db0d752edf8dab60f10667ee9a3747db60e9a628a32453d99ba5d5bfd9722b7a6ca08b36d3d9bb881109e344cb485667a051037cd4bbf8b00d898b2fbf9ea24f767e7d59b8147c8be8beb567c0ba1de085902165d38c608f8ba1dd18cf342fdcad472aef8c4db518a98dddcbf81e7b43c5cc24e9e2f5139b505a4d510615060da25c7853f10af0422f2f925a73051e0e60b5fbaa3c5e3aa580011599755ba08b4478561a9ae54f2655bcbd3387900659ae3d4590ec1ec9cc0c52f543dcde5838121f502aae328f8d4b5f12f24da549622907bf7a851a90e665d3285048b0aa1d46226e9065876e3c575780ea1fb3187857ee008b9646622179de87c1fdbe0b397babd0fe44ad27e57640670c5f7b4e742572d73ba9b4aa9a096182738c7af3cf01b154015230b3266dbb6d3336538a1354ce4c601c515a10b98b1c3a13569953163ef0c0b5fc635e8f83767c61451742b8e110b7c5fb0180f110efce2bb1984b00	\N
eu	\\x714f3719877afb94c4b0d4699b41cfc3	\\x09433b1248907dbde8bc945e6e48469c5daaf7cf3f81847e86c756f9ed87c2111eb490ff333b34175fbecc05ae4ab9f995e98fce3defe9891268e60af45225c809526cc83ce5b9f2782491ce4858a44763cc7e232012b90acada621ebebb9b94473777884423c7b568bc3f6cee0d5274e3157fdbae7d29cbaa8e6633a724e3c0d43ffd9c6d17a01bb2dc73f10b3fbde6fc96e547a11d774a74b63757dad7e4fdd0732e6619591456e0ad1965cb74e395caf4fb72333ef945c96cff	\\xeeb651119afba4f4a5e331f1fb740392
\.
COPY store.part_use (release, cluster, id, used_at) FROM stdin;
1	eu	\\x8c37be3b72fe88467e6888a35ea26f60	2026-03-02T10:00:00.000000000Z
1	eu	\\xeeb651119afba4f4a5e331f1fb740392	2026-03-02T10:00:00.000000000Z
1	eu	\\x714f3719877afb94c4b0d4699b41cfc3	2026-03-02T10:00:00.000000000Z
\.
COPY store.path (pk, path, has_list) FROM stdin;
-9175625720137098914	resources.requests.cpu	f
-9054114103961165909	resources.requests.memory	f
-8985346582367933253	podAnnotations.example\\.org/team	f
-8551072635490119438	priorityClassName	f
-5890023988245511054	config.gatewayUrl	f
-5417879344170492251	global.region	f
-5414518384817765635	config.profile	f
-5227753657228217747	env	t
-5202939524404972121	config.gatewayTimeout	f
-4723316908991488729	database.password	f
-4645529962048077976	tolerations	t
-3738767234990577900	license	f
-2071175652789809049	config.country	f
-1563690441072293277	resources.limits.memory	f
-1003130555567199589	cache.enabled	f
808446900710037068	podAnnotations	f
1440788546982728878	replicaCount	f
2404846229804114259	image.repository	f
4802946010829991373	image.tag	f
8677840156678547627	config.maxBytes	f
9035830819390292737	database.existingSecret	f
\.
COPY store.release (pk, cluster, namespace, name, driver, rules, generation, head, current, status, uninstalled_at, seam, summary, summary_of, deployment_offset, event_offset, resource_namespace, digest) FROM stdin;
1	eu	shop	app	secret	6-d53d18c23212ea7b	\N	eefed72bc560832a	eefed72bc560832a	deployed	\N	\N	\\x3216ad2bacefe671a1aafc87790e207c27e8fe8d940048df0744d2f89ef1ed378a44c261bbc754d58a30f53cb3f356f46114da8297ba0838538a6d2f901278314a07e18498745a5797d55d906771054ef508d43d048da374cd5e9cecdb8d35afbaff7f2112d3b19b3815f5d437f70f4bdf42c49b47d3cedf599d60e8f43deba16bc02d6d92dc6363499d0bc9b2ed790853f9cf0c0be0bfb3b8977c7c23feaeadb319c52ef7f01aad28d6c34976cac2b835b2012dde51e01f8b87d1ccbcd1de530c0a5abf5db58b549164e0cbff9dfd8244d2fbff4c90f9c0b60c4840a7decc47767cea6eb24c29dfcfbe2c4dddc4def78c72129423868e348fef10d0923e158bd81a552f991edd729239801eb9b594ebae963e5f8d594d1a7fceda1f457696d095c8f2b574184bf7b69e5c118474a0c2a4dea9d9272be88514c2f9520b5de7117f9d1980d8e2b401f1e7ce6b09feb4480cb1deef5f6c2e2e3afb7fabfda1ad4b20e492a3fba286f7c78f8e916e96395783a859a086b6b35386f32e665ebdd47fe3e923bfcef0de8c2ae5456ddb3201f86224f903e98480194007b6a7c7a1705b50086fb964dee92093af40be7ff1dfbe5edf7b0e722fe8d1273367b80e2de04809be581eea0fb9b1fed60bd0d8bfbe096a9625411ca1fb426f612b195115a4b4a12ee1227a7a9fa96371cedfccdb2c3f40f50d760e777f8354daa36889255e60c5153052d8348fbbb2c5baaaa12ec2ff6ecb427870d693c2b5ce9f51634a282324792ad768db59d8d6fbf2fc5865e79026049692b14439f7f35c9c904e4c7e9db6a5a8c3142ea38bfc2bbe0370b9759593a1ac276a824ebb508505721b419ea9acd54f854351f0302c219c31a928f7118cc4a37b1727b9640b1b9cc784be2fbf47bae700c88221ee0204d54fa97b43f111268ea70083f69dc53b3938770e2754a76ff04ee810596061731603fee3491acdcc5923a2c022a2010315aa176d60ab43cecbb47339970e27056137ade06e739ecd83aa36cdf25211c4bbee600988973bddf017d543cf158761097d35b000706d9933697fcc887be4c540d6732a2717b2ecfa169b6f42f734c804d4140a01eeb48e7e9c66c8a7646ab17e6de2a01317968b42b3f1fd587899cfc63aaa89818eae6a02a30ccebef23585470b3fc7e85ff1676a4db342de4bcef787a74ca42cac4ea99f1c80441bef056a485337ba	2a1b8b7245991726	0	0	shop	\\xac61ce6927d9d9388e1b27cb3fa9e70c
\.
COPY store.restore (release, revision, after, at) FROM stdin;
\.
COPY store.review (release, secrets) FROM stdin;
1	\\x9102cf33103d927010a7ab850ecb59dfbcd7cc6f54a3b636bc557fcc76326ba4aac47c23562e9824d70c4dcd9263e4ef9f0556663f52f336cb29e78a9ea0f796e2e3fb1a36efd27e1d1e9965f2961afbfa3797b6048cbf9dacaab9dfc1fd59a27bd61f75df0df55ada945992e3f7b2137798cb44b8195bca0f13055162e1a9d62a58fb0eb132b2ab54e5a4fcf9ee70c04300dda61cba298edbf4d207537239db2cc9f54d6ea3c6a5aa2c3c103ee05b8618805b591e114b0c9c
\.
COPY store.revision (pk, id, release, number, first_deployed, deployed_at, recorded_at, deleted_at, written_at, was_seen_in_cluster, driver, record, record_size, record_values, status, chart, chart_version, app_version, subcharts, helm, client, actor, "position", installation, parent, baseline, has_known_past, shown_status, missing_from, missing_since, was_deployed, is_rollback, overrides, description, labels, images, user_changes, chart_changes, generation, rules, follows_first_sync, uid, digest, follows) FROM stdin;
2a1b8b7245991726	2a1b8b7245991726	1	1	2026-03-02T09:00:00.000000000Z	2026-03-02T09:00:00.000000000Z	2027-01-02T06:22:01.329018947Z	\N	\N	f	secret	\\xeeb651119afba4f4a5e331f1fb740392	2549	78	superseded	payments-api	1.0.0		[]	3	\N	\N	0	1	\N	\N	t	superseded	\N	\N	t	f	9	Install complete	\N	\N	9	10	\N	6-d53d18c23212ea7b	f	\N	\\x190d9c8e42ae84599ae286d531075680	\N
eefed72bc560832a	eefed72bc560832a	1	2	2026-03-02T09:00:00.000000000Z	2026-03-02T10:00:00.000000000Z	2027-01-02T06:22:01.329018947Z	\N	\N	f	secret	\\x714f3719877afb94c4b0d4699b41cfc3	2281	65	deployed	payments-api	1.0.0		[]	3	\N	\N	1	1	2a1b8b7245991726	2a1b8b7245991726	t	deployed	\N	\N	t	f	1	Upgrade complete	\N	\N	9	0	\N	6-d53d18c23212ea7b	f	\N	\\xf88d388a29c43dca28e63d5d82e20675	2a1b8b7245991726
\.
COPY store.session (id, sealed, expires_at) FROM stdin;
\.
COPY store.status (release, revision, status, at, actor, description) FROM stdin;
1	2a1b8b7245991726	superseded	2027-01-02T06:22:01.318031142Z	\N	\\x7e8a20ba8306efdbb1140cc59cea7879015667b989a4cc51c0c59d74d859fd0cb42f740db8b529a072026432fda70c2f
1	eefed72bc560832a	deployed	2027-01-02T06:22:01.318282393Z	\N	\\x636f471825aa165cc48994346fa870caaa9558698fa82d830c3894928802123d42f5641f686c060a1030aa6c21732735
\.
COPY store.watch (cluster, driver, namespace, since, until) FROM stdin;
\.
SELECT pg_catalog.setval('store.release_pk_seq', 1, true);
ALTER TABLE ONLY store.cluster
    ADD CONSTRAINT cluster_pkey PRIMARY KEY (cluster);
ALTER TABLE ONLY store.deployment
    ADD CONSTRAINT deployment_pkey PRIMARY KEY (release, ordinal);
ALTER TABLE ONLY store.event
    ADD CONSTRAINT event_pkey PRIMARY KEY (id);
ALTER TABLE ONLY store.finding
    ADD CONSTRAINT finding_pkey PRIMARY KEY (id);
ALTER TABLE ONLY store.leaf
    ADD CONSTRAINT leaf_pkey PRIMARY KEY (release, path, "position");
ALTER TABLE ONLY store.part
    ADD CONSTRAINT part_pkey PRIMARY KEY (cluster, id);
ALTER TABLE ONLY store.part_use
    ADD CONSTRAINT part_use_pkey PRIMARY KEY (release, id);
ALTER TABLE ONLY store.path
    ADD CONSTRAINT path_pkey PRIMARY KEY (pk);
ALTER TABLE ONLY store.release
    ADD CONSTRAINT release_name_namespace_cluster_key UNIQUE (name, namespace, cluster);
ALTER TABLE ONLY store.release
    ADD CONSTRAINT release_pkey PRIMARY KEY (pk);
ALTER TABLE ONLY store.restore
    ADD CONSTRAINT restore_pkey PRIMARY KEY (release, at, revision, after);
ALTER TABLE ONLY store.review
    ADD CONSTRAINT review_pkey PRIMARY KEY (release);
ALTER TABLE ONLY store.revision
    ADD CONSTRAINT revision_id_key UNIQUE (id);
ALTER TABLE ONLY store.revision
    ADD CONSTRAINT revision_pkey PRIMARY KEY (pk);
ALTER TABLE ONLY store.session
    ADD CONSTRAINT session_pkey PRIMARY KEY (id);
ALTER TABLE ONLY store.status
    ADD CONSTRAINT status_pkey PRIMARY KEY (release, revision, status);
ALTER TABLE ONLY store.watch
    ADD CONSTRAINT watch_pkey PRIMARY KEY (cluster, driver, namespace, since);
CREATE INDEX deployment_revision_idx ON store.deployment USING btree (revision);
CREATE INDEX event_at_id_release_idx ON store.event USING btree (at, id) INCLUDE (release);
CREATE INDEX event_finding_at_idx ON store.event USING btree (finding, at) WHERE (finding IS NOT NULL);
CREATE INDEX event_release_idx ON store.event USING btree (release) WHERE (NOT is_delivered);
CREATE INDEX event_release_ordinal_idx ON store.event USING btree (release, ordinal);
CREATE INDEX event_revision_idx ON store.event USING btree (revision);
CREATE INDEX finding_expr_expr1_harm_revision_time_id_idx ON store.finding USING btree (((severity <> 'critical'::text)), ((severity <> 'warning'::text)), harm DESC, revision_time DESC, id);
CREATE INDEX finding_release_idx ON store.finding USING btree (release) WHERE (resolved_at IS NULL);
CREATE INDEX finding_release_revision_idx ON store.finding USING btree (release, revision);
CREATE INDEX leaf_path_changed_at_release_source_changes_idx ON store.leaf USING btree (path, changed_at) INCLUDE (release, source, changes) WHERE (changes IS NOT NULL);
CREATE INDEX leaf_release_position_idx ON store.leaf USING btree (release, "position");
CREATE INDEX part_base_idx ON store.part USING btree (base) WHERE (base IS NOT NULL);
CREATE INDEX part_use_id_idx ON store.part_use USING btree (id);
CREATE INDEX release_cluster_namespace_idx ON store.release USING btree (cluster, namespace);
CREATE INDEX release_head_idx ON store.release USING btree (head);
CREATE INDEX revision_coalesce_written_at_deployed_at_release_user_chang_idx ON store.revision USING btree (COALESCE(written_at, deployed_at)) INCLUDE (written_at, deployed_at, release, user_changes, chart_changes);
CREATE INDEX revision_deployed_at_idx ON store.revision USING btree (deployed_at);
CREATE INDEX revision_release_idx ON store.revision USING btree (release) WHERE (missing_from IS NOT NULL);
CREATE INDEX revision_release_position_idx ON store.revision USING btree (release, "position");
CREATE TRIGGER dated BEFORE INSERT ON store.finding FOR EACH ROW EXECUTE FUNCTION store.date_finding();
CREATE TRIGGER forget BEFORE DELETE ON store.release FOR EACH ROW EXECUTE FUNCTION store.forget_release();
CREATE TRIGGER keep_list BEFORE UPDATE ON store.path FOR EACH ROW EXECUTE FUNCTION store.keep_list();
ALTER TABLE ONLY store.part
    ADD CONSTRAINT part_cluster_fkey FOREIGN KEY (cluster) REFERENCES store.cluster(cluster) ON DELETE CASCADE;
ALTER TABLE ONLY store.part_use
    ADD CONSTRAINT part_use_cluster_id_fkey FOREIGN KEY (cluster, id) REFERENCES store.part(cluster, id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY store.part_use
    ADD CONSTRAINT part_use_release_fkey FOREIGN KEY (release) REFERENCES store.release(pk) ON DELETE CASCADE;
ALTER TABLE ONLY store.release
    ADD CONSTRAINT release_cluster_fkey FOREIGN KEY (cluster) REFERENCES store.cluster(cluster) ON DELETE CASCADE;
ALTER TABLE ONLY store.review
    ADD CONSTRAINT review_release_fkey FOREIGN KEY (release) REFERENCES store.release(pk) ON DELETE CASCADE;
ALTER TABLE ONLY store.watch
    ADD CONSTRAINT watch_cluster_fkey FOREIGN KEY (cluster) REFERENCES store.cluster(cluster) ON DELETE CASCADE;
ALTER TABLE store.cluster ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.deployment ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.event ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.finding ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.leaf ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.part ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.part_use ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.release ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.restore ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.review ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.revision ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.status ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.watch ENABLE ROW LEVEL SECURITY;
REVOKE ALL ON PROCEDURE store.admit(IN role name, IN duty text, IN cluster_name text) FROM PUBLIC;
GRANT SELECT ON TABLE store.unjudged TO PUBLIC;
