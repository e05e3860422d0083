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
    resource_namespace text COLLATE pg_catalog."C"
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
    is_delivered boolean DEFAULT false NOT NULL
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
    detail text NOT NULL COLLATE pg_catalog."C"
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
    unjudged text COLLATE pg_catalog."C"
);
CREATE TABLE store.format (
    version bigint NOT NULL,
    oldest_accepted bigint NOT NULL
);
CREATE TABLE store.part (
    cluster text NOT NULL COLLATE pg_catalog."C",
    id bytea NOT NULL,
    sealed bytea NOT NULL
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
COPY store.cluster (cluster, logbook, sequence, key_check, unjudged) FROM stdin;
eu	74482ff3fd73e3e820076bbe4ddf47a4	1	\\xcf42661f6448a69e4126b325144b18ff	[]
\.
COPY store.deployment (release, ordinal, revision, since, until, is_restore) FROM stdin;
1	0	2a1b8b7245991726	2026-03-02T09:00:00.000000000Z	2026-03-02T10:00:00.000000000Z	f
1	1	eefed72bc560832a	2026-03-02T10:00:00.000000000Z	\N	f
\.
COPY store.event (id, release, ordinal, revision, kind, at, actor, reason, finding, until, is_delivered) FROM stdin;
2a1b8b7245991726-0	1	0	2a1b8b7245991726	install	2026-03-02T09:00:00.000000000Z	\N	\N	\N	\N	t
eefed72bc560832a-1	1	1	eefed72bc560832a	upgrade	2026-03-02T10:00:00.000000000Z	\N	\N	\N	\N	t
\.
COPY store.finding (id, release, revision, baseline, baseline_id, kind, severity, first_severity, detected_at, resolved_at, resolved_revision, declaration, outstanding, defaulted, harm, detail) FROM stdin;
2245cff74500	1	eefed72bc560832a	1	2a1b8b7245991726	values-lost	critical	critical	2027-01-01T23:26:25.874018631Z	\N	\N	\N	["replicaCount","resources.limits.memory","resources.requests.cpu","resources.requests.memory","config.gatewayTimeout","config.gatewayUrl","config.profile","podAnnotations.example\\\\.org/team"]	7	4294967306	{"summary":"Revision 2 lost 8 of the 9 values that revision 1 overrode; 7 fell back to chart defaults.","harm":"capacity","reasons":["Only image.tag was supplied: probably `helm upgrade --set` without the values files.","None of the earlier settings was kept, and 1 value would fit a `--set`.","Little is left: 1 override."],"effects":["Deployment/app: replicas 6 to 2","Deployment/app: checksum/values changed"],"advice":"","keys":[{"path":"replicaCount","before":6,"after":2,"outcome":"default","note":null},{"path":"resources.limits.memory","before":"2Gi","after":"512Mi","outcome":"default","note":null},{"path":"resources.requests.cpu","before":"500m","after":"50m","outcome":"default","note":null},{"path":"resources.requests.memory","before":"1Gi","after":"256Mi","outcome":"default","note":null},{"path":"config.gatewayTimeout","before":"2s","after":"5s","outcome":"default","note":null},{"path":"config.gatewayUrl","before":"https://pay.example.org","after":"https://sandbox.example.org","outcome":"default","note":null},{"path":"config.profile","before":"prod","after":"","outcome":"default","note":null},{"path":"podAnnotations.example\\\\.org/team","before":"payments","after":null,"outcome":"removed","note":null}],"cause":"hand-set","score":40,"signs":[{"name":"hand-set","points":24},{"name":"extent","points":10},{"name":"long-held","points":5},{"name":"harm","points":1}],"nearly_paged":false,"chart_version":"1.0.0","baseline_chart_version":"1.0.0","kept":false,"returns_to":[],"not_read":[],"controller":null,"resource_namespace":"shop","deleted_claims":[],"is_plain_rollback_enough":true,"retries":null}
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
COPY store.part (cluster, id, sealed) FROM stdin;
eu	\\xde804e049b9324b5b63bf9ab35aa85d7	\\x608f70e3a6c3440e85915c474a19093cff025c17ed8e380941dfddf047234cfb3c98d2461aa3c0f7c12ddb87327eb10a3ac393083e66c475fc7801811f38022e4406e29b2ac7d02a69f2b6aa7b5110ef7f526d4141983954be1bb5ce28f2853ec9b8364ad8e43c5bb34c716887e4d0bb987028471c010d2409be64905b0397404ead505881ae317a391ad05c0b3dfc52205e0f78ec8d27c71d6f6a0e64d69f588bfa6264387746eb969b3a4b5430879ba54baeda7261e0d4364ae7bdfd025dd46836ff8713c705e83920f67b922a04d2672cc0b38eaab786518f3365399b0f0d9124275813581a3e08c10af7dc9789c7d389fcd5a098495836ddeb36f3eaa8f1719deb916bec66656db82e7a87bdd10a57f513b7b4edf6b5d7bc17b8b3
eu	\\x58221816043e062fd6e251e37e00301d	\\xa201cf1559b435a2f25b5df57d2b3ff091d155503cfc3373022f511f3f1339cd76e19dc07bd3817382f219411bdb1a28c4463129ca75f4cc311fe1d7ed8e5b151b0d33b8d6a4bbe982d5e9360139a5614b644c2b645c4393640ad9777b166ce272bf24a7ec4ea10e2eca20dfb3332a121e66c3c9d2632e4fa218e3a1015073c01b7611c3b520fe0f2e4fc43f0cf91f7c7c4530cacd55935571d4d4a13c62e550831db2d3fc4c6eb6f26ecd9bd27110d80655d592b381e9cbe724226a8638218967c8f39c19077a6749aa606fa2e7e507e99051a14310f717295b69cda413b4d3e192df06fa7b3c7e3689198b61066b7152cf5884fc3767590d8c725cbff7ec060af3daab56848fb709937b05f40d9677be58883feca57e76056ec0f318d0fab1a5
eu	\\xd9a722d933445176d56ddd79769e0d55	\\x553d0c98cf7cf23d7cb1948fe096e08526eb41656ef94e90ec0688ea60c1fa6260cf433121750c162e0d36141abe113ef9ec4d4e894bad16311ea3917dc170185f2cffd77aae97636e15b836a36575802980655ae8ef8dfb185c685f98ec61eca1c3bf4f3dfc5519db0c5c1e9fc9dd52a6311965b33a4e72de7ed128e1c039a8265003e8e9abbc2b2846ed8245682d47be558999e5e2dcd4d07ff77301143cad8bc4dd2765a557020f89d3051b6795f4cfb03ca2e8db70eb933155af8d344f0ff8cf72e86a77c253ad15883552b83e5f56aa56c0c40b6516a0fd515a387562ac4542321e3fed898a3641c9d181bf371ece6defa52a23461a50ff22a2346ac93101b003f8051ba0c89e95457bae1a612e0d231fff470778e31ca123e11969ebe5aa0e0247a6518f45ead008e26e6b0ce0e905617a7e1dab65401750ee8af2d08cb13c743cdb7ab42a7294a6f2
eu	\\x26cd98d9eace71834360161e9a545f2b	\\xf9bf2c3f9cbbe6c12b1ffe029f5f51d5a2e8aace330f4031b9af3fd9c74d3d4637c41429b6b428b8a7090979cd531e912bca522e3b2b816541c6b61941f8d3691d576f81f5208dfaecc43c18e718da09a228cd6c2ba4b7cee8eaeaecf32b5f86
eu	\\xaf936b192f408df13162fbb96c72b65b	\\x19e575112ebe367f7745e242e8d1e9bd821752ca1b3336992b4083a15d5c3d94199387a95b8bccdc63e4057ee3957a667ed01912c1d02cb5014cb5e7f1975f688e51cf0781ef452738f773befe946d09be35762449860a9e4cd09662f31a36d3b08218938c6f808f4b71f98d51f0941631f3fc7ee10411720bf0
eu	\\xf7fba2fef1f1d8725e03d3f06de30921	\\x47783d9f7fe4f4d4b6c643f918b254f6b04d26a0fcaf6ac48643f68c0913863ef5593d385c0014dda00483b61a1a05979d3fb0faa11adbcd5c7a06b0a5e1eb79dd6f49cf178905e70b48b03ac6a94c92fb47c14b5694a31d10b31d6e2e0aaaa5e1f5672a6cbeb3f7301ec32e5624daf177f095b3a72370f42863
eu	\\xcdf207a535d399d07ba686398eee0b3c	\\xfa7bc85cccc53ee1f7c0fdc9714027b0ec95a3c28dc30bccdade67c57809c5690def4bb4980b180b42d315f826813b6c8a985fcb2962efe4d5c858d1059249c9b930824d795f5e73c9011303558a0f3fe1f414925ee571995c6d4afe1da5ddd9ee49c6889ee4d4b9e734cce21dd65be275159adea494d4e72d51264a5a11942abcce8cd1ca66663ab61a7ffa9f394aa8a6f858bd936a0a72a0f7a3e239c1583f25af3e838ca11a15886639cbd2bf6f283682dca2d7365e5d0077431ef8ad6e27a2eb1141a704ee73b81d8a420ff4608edc06bf989b99a489f944ba26979e97837e8840de3417bd4438fc0d5bed6d3536135a409e645d1445ab0f3e5e6bb03ba4878391d97ce9360a6950d01769a6d1026d00e4835dcf773230c58ea0a5d3936cbfb474f89afdf5cd512d537b8b84ec81a802366e571e72e4e8652cc3ba42ce0f5a3257
eu	\\x6c2abc0730f09dbf9acfedceb2f7780a	\\x91194393ed6eb4db7045d3d0c1cea1a783699fc8b9347f09a0758a981657dab8032a43d67a4f85d91a740cb20259c90f4f53f3bf03767e2551d9a0e827639bddd66a6c0b5a1e851d548cac82584bd944f57447c69a7b1bdd58a75c8fabc2d5cdff79c747bd99e6d24f9a1ffea05bc692eb982a493ee94da5943ac2488e81870a0c1d288ccd88bc4e61274b7a5b06c1c25d217407c1e2ff43b4192bb9cc2f1b776903417ed5e57f25297ba1e16ac131ac82d68394250441998d3c30255f1e569b05642567394bdcf65e57893b4521535d1ee12bf864b901a90d93955eebd699d092d29695f75e62887de264a1520cc247f8d42166f591cbcad03c0d536b0f3f3cc5bff0cc0818c4cc49b06d5b2d9fefabf158de07c68b04d6c22cfbbbd374
eu	\\x7b880bf03d4124b02be79f2f05112480	\\xa7c402bd7ee3aec03563fd5741301e6360c970182784102dd230f531c22e3162005f9e78c441d2f3c368af7122721d3139fd0554b0829dfa222ee00de04cae9e09fe658762cd45f9904b5209dd9f408193e7ad93ad50af3afb879c5bda447d570a5e4fa399a0490c73beebfdf146b0a87397a26b8e2df22123748b6c09d129f093850332db336bf30dae30aef06a2202c193f8e25e12
\.
COPY store.part_use (release, cluster, id, used_at) FROM stdin;
1	eu	\\xde804e049b9324b5b63bf9ab35aa85d7	2026-03-02T10:00:00.000000000Z
1	eu	\\x58221816043e062fd6e251e37e00301d	2026-03-02T09:00:00.000000000Z
1	eu	\\xd9a722d933445176d56ddd79769e0d55	2026-03-02T09:00:00.000000000Z
1	eu	\\x26cd98d9eace71834360161e9a545f2b	2026-03-02T10:00:00.000000000Z
1	eu	\\xaf936b192f408df13162fbb96c72b65b	2026-03-02T10:00:00.000000000Z
1	eu	\\xf7fba2fef1f1d8725e03d3f06de30921	2026-03-02T09:00:00.000000000Z
1	eu	\\xcdf207a535d399d07ba686398eee0b3c	2026-03-02T10:00:00.000000000Z
1	eu	\\x6c2abc0730f09dbf9acfedceb2f7780a	2026-03-02T10:00:00.000000000Z
1	eu	\\x7b880bf03d4124b02be79f2f05112480	2026-03-02T09:00:00.000000000Z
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
COPY store.release (pk, cluster, namespace, name, driver, rules, generation, head, current, status, uninstalled_at, seam, summary, summary_of, deployment_offset, event_offset, resource_namespace) FROM stdin;
1	eu	shop	app	secret	6-d53d18c23212ea7b	\N	eefed72bc560832a	eefed72bc560832a	deployed	\N	\N	\\xe66b362357fb9d72aae6ddbac38d194fb826de70c5425d198edb0f124070522a53c92ca24f4965baaf6737a4ef681c49231d98aaa374851359a4da65608c5730d1f1dfc30c6b7acfaf29799ac11efc4256a85523e7e241b33afaab38a2134b78b97ddb9107cecab476cf2eaf6f7b0ae9ececa832a742a13a91bbcd3262d1257a835367ffc7abcea952aab2a5caab8989648351818d5c514c9130de8295fe2fc85eb1157d23bdc1bc0c729acaac750bcbde434ddcd852e3aba833b94d7987e34682be2c5b9856931b861f08b4450c74a57c34d96549098401489131efc8450e08971eba449bb13ce078ed40ebe9d4dfa356cb3fee758ef4b3078598169671319b49e5f5147fa98b94ca59e5ee96aeefbaa3c400c2392706278c2ee386131b041ca59796fad5e23e0bee8de10f731cf5133edfc424dfa5a1c25c8f717ec3ebbddbc7d22aa2e30e65c96d82b3e5d1eee4cd46c5cd92e750568ba0790e4e21a6ad1cb73fb055125cfe7e6c7fc8671b0cf8c41d35f47712d585071bb3088fdade9d3e5b1a67fec508dc2f886cba5dc8f33175c3481acf59657979b9e1094f726da5e5cf2ef42aaf0738b5116ed34bed19cd779794c098198e0d79fcb32b79e9d87585a7f674a1888ff5e10cf5027b5fd970a720646c612fd27fc6422d5806e36248810ba3e84817c051e8b5e83df8d731391b982d46c1f87d09f92432126ca447382cf2b324cf36bf46cf1be6eccccc409d4dc3688ee127828616dceabb34ed121dfd80da3ce6d6c5d093f2df486a8ffefabebbe1d46b8bdd4dd942cfea5fea71a8b50c4ecd68a3f6ca492f9ab67760778701f4498666baf97a2f009417b4302e1b9657de44b0328460e2433d292966a15f4c0500434290e126c4b6528e6fa8e38989a24c41dae8e6199e8888ccda665b6f891eb800fa8e2f18d856776d8f75ee814a20cb779ba0c2c85742151e79d271fdcd2875d8d1ff08ddc561a68d2bf1817301cc408647914ab095d97efa85d10142fb73e137af6104cfa34102d4fee26ac27d2cd60224f073ecf0ce09dac33f867cec90aee07b366cb7f7e9afd07559443ea4dd8da62bb9b120eaf720a7a26d5d8010c8eb61850ebf518800bd3d6bfc033a2860e731be4810201da6688d2361091f471f946522e05fa6cb5f4bff6006664c672d149236da95af497835df999ff5720383520547eeff1a	2a1b8b7245991726	0	0	shop
\.
COPY store.restore (release, revision, after, at) FROM stdin;
\.
COPY store.review (release, secrets) FROM stdin;
1	\\x9e9b0d876677e6a91c6e50265c57bd42b456cbafb593dba8b201cb05cda309c559bd1d5d01d6866ba966aa5a96e5ccfc27212b0e931069ab47dc266519961cd4251074bc02ae999bb1f5808f8027b4e5b9e177c5ec71a809183ed4daf4ed8ef7458bf369267bbf01f76ce360e259f49f80e9aa71e71ac6efe993bc5642598a9d5b3ebbc07e66b5d0c96245bfb11373a856c6aac919cafb1887f9d9a9d9a7d5470e02c06d9ee6365cd34a1500e15ec98b93b30c84d2bca5db48
\.
COPY store.revision (pk, id, release, number, first_deployed, deployed_at, recorded_at, deleted_at, written_at, was_seen_in_cluster, driver, record, record_size, record_values, status, chart, chart_version, app_version, subcharts, helm, client, actor, "position", installation, parent, baseline, has_known_past, shown_status, missing_from, missing_since, was_deployed, is_rollback, overrides, description, labels, images, user_changes, chart_changes, generation, rules, follows_first_sync, uid) FROM stdin;
eefed72bc560832a	eefed72bc560832a	1	2	2026-03-02T09:00:00.000000000Z	2026-03-02T10:00:00.000000000Z	2027-01-01T23:26:25.663149754Z	\N	\N	f	secret	\\x6c2abc0730f09dbf9acfedceb2f7780a	2281	65	deployed	payments-api	1.0.0		[]	3	\N	\N	1	1	2a1b8b7245991726	2a1b8b7245991726	t	deployed	\N	\N	t	f	1	Upgrade complete	\N	\N	9	0	\N	6-d53d18c23212ea7b	f	\N
2a1b8b7245991726	2a1b8b7245991726	1	1	2026-03-02T09:00:00.000000000Z	2026-03-02T09:00:00.000000000Z	2027-01-01T23:26:25.663149754Z	\N	\N	f	secret	\\x58221816043e062fd6e251e37e00301d	2549	78	superseded	payments-api	1.0.0		[]	3	\N	\N	0	1	\N	\N	t	superseded	\N	\N	t	f	9	Install complete	\N	\N	9	10	\N	6-d53d18c23212ea7b	f	\N
\.
COPY store.session (id, sealed, expires_at) FROM stdin;
\.
COPY store.status (release, revision, status, at, actor, description) FROM stdin;
1	2a1b8b7245991726	superseded	2027-01-01T23:26:25.651643829Z	\N	\\x1b3835326d5b45fb16cdb9df5b6536e5dd36292402fdc026d779eadcf8aa0d88f822b8c2293fd6b84725700e1288eec7
1	eefed72bc560832a	deployed	2027-01-01T23:26:25.652022419Z	\N	\\xe2c170a8391a20a8547f44249a3e5c432d1a8c7c7473ccdebbf0986de8ecf7f80b9929a0b1092a1c207a81dd3892087c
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
CREATE INDEX finding_release_idx ON store.finding USING btree (release) WHERE (resolved_at IS NULL);
CREATE INDEX finding_release_revision_idx ON store.finding USING btree (release, revision);
CREATE INDEX leaf_path_changed_at_release_source_changes_idx ON store.leaf USING btree (path, changed_at) INCLUDE (release, source, changes) WHERE (changes IS NOT NULL);
CREATE INDEX leaf_release_position_idx ON store.leaf USING btree (release, "position");
CREATE INDEX part_use_id_idx ON store.part_use USING btree (id);
CREATE INDEX release_cluster_namespace_idx ON store.release USING btree (cluster, namespace);
CREATE INDEX revision_coalesce_written_at_deployed_at_release_user_chang_idx ON store.revision USING btree (COALESCE(written_at, deployed_at)) INCLUDE (written_at, deployed_at, release, user_changes, chart_changes);
CREATE INDEX revision_deployed_at_idx ON store.revision USING btree (deployed_at);
CREATE INDEX revision_release_idx ON store.revision USING btree (release) WHERE (missing_from IS NOT NULL);
CREATE INDEX revision_release_position_idx ON store.revision USING btree (release, "position");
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
