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
eu	2b3fbf5b9a71c8b9d2da7e1bff42289c	1	\\x2fac7051d98070659305a4c6e42d5c3a	\\xd2d40ad2e731596a3a6458875767559ef02b1ba526e08ec5f7b40fca3f22827277d599945e8f9d6f0212967e62e29a9bd0d6b6bee0561ae57a5d	[]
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
2245cff74500	1	eefed72bc560832a	1	2a1b8b7245991726	values-lost	critical	critical	2027-01-02T06:36:05.345976965Z	\N	\N	\N	["replicaCount","resources.limits.memory","resources.requests.cpu","resources.requests.memory","config.gatewayTimeout","config.gatewayUrl","config.profile","podAnnotations.example\\\\.org/team"]	7	4294967306	{"summary":"Revision 2 lost 8 of the 9 values that revision 1 overrode; 7 fell back to chart defaults.","harm":"capacity","reasons":["Only image.tag was supplied: probably `helm upgrade --set` without the values files.","None of the earlier settings was kept, and 1 value would fit a `--set`.","Little is left: 1 override."],"effects":["Deployment/app: replicas 6 to 2","Deployment/app: checksum/values changed"],"effects_by_field":[{"resource":"Deployment/app","kind":"changed","harm":"capacity","field":"replicas","values":["6","2"]},{"resource":"Deployment/app","kind":"changed","harm":"none","field":"checksum/values"}],"advice":"","keys":[{"path":"replicaCount","before":6,"after":2,"outcome":"default","note":null},{"path":"resources.limits.memory","before":"2Gi","after":"512Mi","outcome":"default","note":null},{"path":"resources.requests.cpu","before":"500m","after":"50m","outcome":"default","note":null},{"path":"resources.requests.memory","before":"1Gi","after":"256Mi","outcome":"default","note":null},{"path":"config.gatewayTimeout","before":"2s","after":"5s","outcome":"default","note":null},{"path":"config.gatewayUrl","before":"https://pay.example.org","after":"https://sandbox.example.org","outcome":"default","note":null},{"path":"config.profile","before":"prod","after":"","outcome":"default","note":null},{"path":"podAnnotations.example\\\\.org/team","before":"payments","after":null,"outcome":"removed","note":null}],"cause":"hand-set","score":40,"signs":[{"name":"hand-set","points":24},{"name":"extent","points":10},{"name":"long-held","points":5},{"name":"harm","points":1}],"nearly_paged":false,"chart_version":"1.0.0","baseline_chart_version":"1.0.0","kept":false,"returns_to":[],"not_read":[],"controller":null,"resource_namespace":"shop","deleted_claims":[],"is_plain_rollback_enough":true,"retries":null,"effects_put_right":[]}	2026-03-02T10:00:00.000000000Z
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
eu	\\xea1e7fbfc0ac56680e45ba70a34ceba4	\\x7b6f560497f00f0961fcb487e4d9d7d8a7e1b9ca7ce18089929605582cd185022fbd60ffc047a3f0f2497eb17f5b3618d223fd0818d50c8fe638b4ffd11c9538184bbcffeba94af5d4e7893daf215713e232490be3eb100ed99277e8955e1f8978e96c86fd3d8a25770efcc58aa82285b91d7e1154bbc23ec47c9f630b1e04adb4029300a3fe421db2a2f19598bdf304e241e00d7963510a0da095fc9aa69774250acc74d000da7494962eaddd8f07c9f38db2142ce4fd50c366b011670b49e3d4d6ef361f840835b02580f39756f6d7fe5f14e0f14813f761264a22e5b8dd8e4ac3d7a74ab04d8a8a13a296be3f630f7964ac64c3fa4b1e9447060705611253e768f0d441a0554866410aff2b5b8b42afb164fcc611a1125f9ad61472f4dc966fb71a6b87a8bffe633c0bc2709c8b1857a3e17b287394725171be6c03382e654e799ea1f1f6f6bb3ad8f714d1503acd2c4bbc0fc072cb74daac9103b480b4756b70d5da318b584e36bcb7923f63506d9fb5d504264789c92e5a2db73fd13d3a5d206eff328384e761e49765ff7e6c64746db8a40b377acaad95a1d6c82bbd16da9656a37ac12a44a3bc7893f4c488f44a3522e01532e3d30b9a60fc90486f48e4236f11a67861e9b523b641ae2631603766f98bccb5c36165169044fc3ada3f7a3b0403d16ae9c8193a50001a2a0a4872c9ce5f683033c8df9c783d322c85ecb6c03ac793aedeef1e995fe5c68aa4102bffa1c75bcd456c69fb4c74bd5733742f82b8a3bddbc38bc8087160b4db93b0251aa2455f1361dd33803bb7ba9280d0942c4843d188556c7dc040861a906723167a75c274e883b73f7e31a515d0e0a1bcf10fbeea4e6b745cc28d01bc21a1170cc95c01b26eea0b6f369bd72ad0b6d08fe32ed313cd1fb576ee048a602d79	\N
eu	\\xb9f7a4bea822aa66b8e803789152049f	\\x1eec8dfa49dfdd757c068c491d33ebd886fce4c89d6e2abad593ca3287826ef7bc22cfb255cc3b51e780c42afae7f2255d4c87faa8d9b2bd1eb9110645fe1979e9d89995c1dbe4303fa8e9e05b2f2463f90bf1f7a8f507ff6cba1ea5bcada7ac82ec547e2362bb5e608ca7911ee9c0aec561688d0a7627e6072879539c34f5de0b499a3bb18eccda0b79e0120579d4558232784f0f878a8320766f85e0eed129efa3e01079af870c68f7eb9b9df4425a9424489379206e05d558b14424cc8e024157ae9a3db94f3b421827b531080f6768f6eee9abe8cd0defe47a609d4d22887940451e335cc780ecfaa53f9e20fd8453f3d975a5b46810122b8be9a986b2170c9684e952a20b52361479fbc7f6bd82b72fc180f7a1c6c15756c80c5b2cd6ee3aa59fe7fa12dbc1551aa6ac367a51cec1b8fc3312a32c619c24d8e86ef71107b57a136ee23dfd65e19832fe304d9416a7a4b67eb68016430fd7e39ff27680f0e3bf862973b8c095283d220e3affdb664b72ed3e97bcc00ee798e3cd30fedd3710995031fe59ba8c6d8380cbe30f723868ddbe	\N
eu	\\xddb3aca3f9897d25c96aa5b624af2b77	\\x427bf67fe6119ff8397c049c6dad2b6b171b534fd208907e5d46cfb30dc86db95fe3a1171d243bc0de30fd5912b5457b30e173eb3887349e2b7692d876f0b6014a7c5efbf25c8a31840e30166e8fec5f83e001802ae61fdf8cf19675d8320d851a9290026c9efc6bf5c833b34ea84c277bedf2e2443c9dfac470f2f23d6b1c645a31f9c128b3b8e6d728649c5b4bf88045bbc7e6698fdb1ebae79773a546f92605de2b0c4d79ba9f81d18e92c27d2afbfa81d4c42b78916bb0a9ec	\\xea1e7fbfc0ac56680e45ba70a34ceba4
\.
COPY store.part_use (release, cluster, id, used_at) FROM stdin;
1	eu	\\xea1e7fbfc0ac56680e45ba70a34ceba4	2026-03-02T10:00:00.000000000Z
1	eu	\\xb9f7a4bea822aa66b8e803789152049f	2026-03-02T10:00:00.000000000Z
1	eu	\\xddb3aca3f9897d25c96aa5b624af2b77	2026-03-02T10:00:00.000000000Z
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
1	eu	shop	app	secret	6-d53d18c23212ea7b	\N	eefed72bc560832a	eefed72bc560832a	deployed	\N	\N	\\x2907374375070d6a0900cecd86534659b6bb869d9fc5ef99776996773fa43efd8c07e1832cafb580a54767868156fbe58e9b7f229dfa05175528739cc90b8f0057c12932450769da4e4b26d5fa8d96676b57670629a42e296824e991659d352aaf2360c076e7922ecad5ea2afe0d71d2d16484ccd2092f81f0fbefb761d9d2a3051841df15b52fbd8fb405ab02aa7ad5a34faabc7c2311e41e09580c81c4a16495ecc4187f02bfb2e984f2aceef307ce5bbb87ff9c988c62625e4d9c978af9316b917684f458ae5f590b575b148718308cf202bcbf886d33c25e1d1d21136d10201861fd3ae63338b5be493b72d5022c3c00b724394c738b1d4cd1999747910a19b50976e4cf17b7ab8612faef7d82ce24532d483c3a0dd65d49a93aa1523fe44a01cbc60594e950713e33ab9f15d01437725c93c22573d5306ff4817a1db80cb58cbc6328211a87065f8a5f027fcab58e858dc52414ad857cd87afafe5795f4b430e836e1cbff062d46b00b3e7e5b6e36a20a42fc440e1b32cb5d8d9bb0a99d4724d71cb0728a4df97262fbaa297fad346af81928b9736a200242ac7c9eaa15a214b1c0bad84b1eb95ca00bd62ca07efb6add83936effb1253614d47d4799f4d65a249e00c437d7b97a3c7a8363779849b310135078afe463e3bab886ac1578152cf572a2a48084fc3cb398c63c8550bd4d74c673bdce92b632bd7986f92e3cf0b4d35323ca48610132ca58dbc37c01a747c6a717a505f54325b622caf212cd498d87e3afc0d4f43303135dc620a901ca504362e438a493d138ef85f81f1fb988aba93977414985bb48ce1f3bbf4b053c0c15979a9c347fe1b3ba1adc38498b5f73e509ed6a911940ee6a25b301b471e8eada30dbcd0145d5503b96436dd6cd7bf54449819dee271bb43baf72a0734081cf1ba63324feba01920115e02184f9a930e25e7cb6ac032fce280f6691612dad84ced7a74383796937ffe50fcba25380afde2d724b36893591814ade058fe46c3b3d808d4a760177e7f83cf191eb5e5c2fdd45bd7f02224319fdab0db31f3acf500c0a237deebadc1279d516edc40158a47371d1e01524eb5aa3c1fa753463b6212c54a775ebafd362760ec73077afc4da153f5ce3513f1db27145ca39199e5447ba4bef8e1891353799b1c872f0db861556c0f04314b2f1d2aecca1cfbaaf3f58448bd5fa432a81df41dc0092	2a1b8b7245991726	0	0	shop	\\x8bd4c97597b46ad585544ddbb49d6e14
\.
COPY store.restore (release, revision, after, at) FROM stdin;
\.
COPY store.review (release, secrets) FROM stdin;
1	\\xf7de04ec6a6c1d6f65a885d12a702b3e81657e10890065fadab0f26722aa08ad5c0a12fec6b56674f0ebd463519985fe73cc385e32851a2ffa7e05b1b0b4986e18a2e3e21af5d49050e6b9e73aa08058ac64eef4440d3fdb649b76a18f8845e4c4f9ad13afe911995e130f0c9b5b6583d3dac8cb6686a53469f09fac0d3fe49c1bfbec9b8a69f2984d2f2c4409dec236a921430ee6dec63a1e05a79dfeee75152ed619adf24e09a3d253e5b12d762ec6f7186dbdb93073e4b9
\.
COPY store.revision (pk, id, release, number, first_deployed, deployed_at, recorded_at, deleted_at, written_at, was_seen_in_cluster, driver, record, record_size, record_values, status, chart, chart_version, app_version, subcharts, helm, client, actor, "position", installation, parent, baseline, has_known_past, shown_status, missing_from, missing_since, was_deployed, is_rollback, overrides, description, labels, images, user_changes, chart_changes, generation, rules, follows_first_sync, uid, digest, follows) FROM stdin;
2a1b8b7245991726	2a1b8b7245991726	1	1	2026-03-02T09:00:00.000000000Z	2026-03-02T09:00:00.000000000Z	2027-01-02T06:36:05.282644377Z	\N	\N	f	secret	\\xea1e7fbfc0ac56680e45ba70a34ceba4	2549	78	superseded	payments-api	1.0.0		[]	3	\N	\N	0	1	\N	\N	t	superseded	\N	\N	t	f	9	Install complete	\N	\N	9	10	\N	6-d53d18c23212ea7b	f	\N	\\x821500c7f1db798b4158d151459dfd54	\N
eefed72bc560832a	eefed72bc560832a	1	2	2026-03-02T09:00:00.000000000Z	2026-03-02T10:00:00.000000000Z	2027-01-02T06:36:05.282644377Z	\N	\N	f	secret	\\xddb3aca3f9897d25c96aa5b624af2b77	2281	65	deployed	payments-api	1.0.0		[]	3	\N	\N	1	1	2a1b8b7245991726	2a1b8b7245991726	t	deployed	\N	\N	t	f	1	Upgrade complete	\N	\N	9	0	\N	6-d53d18c23212ea7b	f	\N	\\x47ec2dd1d01bb1fb4601233afbdd58b2	2a1b8b7245991726
\.
COPY store.session (id, sealed, expires_at) FROM stdin;
\.
COPY store.status (release, revision, status, at, actor, description) FROM stdin;
1	2a1b8b7245991726	superseded	2027-01-02T06:36:05.279148854Z	\N	\\x20a90b51b9edb383dbba4c843e7774ad8feedf670d809ea68e224f374adf62bcb6ae1f706aeb2bd5fd6a2d0d9c440a76
1	eefed72bc560832a	deployed	2027-01-02T06:36:05.279405468Z	\N	\\x39dda7d732512de2b36342b3db6462d6d3eb730722e950b5ae90918a14bd3d3a4d941708542d9e07c93c438112e03ef5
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
CREATE INDEX release_cluster_namespace_driver_idx ON store.release USING btree (cluster, namespace, driver);
CREATE INDEX release_head_idx ON store.release USING btree (head);
CREATE INDEX release_name_idx ON store.release USING btree (name) WHERE ((head IS NOT NULL) AND (uninstalled_at IS NULL));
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
