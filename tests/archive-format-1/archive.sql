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
    of_release CONSTANT name[] := '{part_use,revision,status,restore,deployment,leaf,finding,event}';
    t name;
BEGIN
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
    seam text COLLATE pg_catalog."C"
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
    ((store.document(f.detail) ->> 'score'::text))::bigint AS score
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
    key_check bytea NOT NULL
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
COPY store.cluster (cluster, logbook, sequence, key_check) FROM stdin;
eu	3828698ab1424db227d95b588839c902	1	\\x0c7413d387dcf906be32a4d3a81315c4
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
2245cff74500	1	eefed72bc560832a	1	2a1b8b7245991726	values-lost	critical	critical	2026-12-27T06:48:13.443935442Z	\N	\N	\N	["replicaCount","resources.limits.memory","resources.requests.cpu","resources.requests.memory","config.gatewayTimeout","config.gatewayUrl","config.profile","podAnnotations.example\\\\.org/team"]	7	10	{"summary":"Revision 2 lost 8 of the 9 values that revision 1 overrode; 7 fell back to chart defaults.","reasons":["Only image.tag was supplied: probably `helm upgrade --set` without the values files.","None of the earlier settings was kept, and 1 value would fit a `--set`.","Little is left: 1 override.","88% of the overrides went or changed at once.","Values that had long held changed together in config, podAnnotations, replicaCount and resources.","At most half of the overrides are as they were.","config.gatewayTimeout had not changed since revision 1, of 2026-03-02."],"effects":["Deployment/app: replicas 6 to 2","Deployment/app: checksum/values changed"],"advice":"","keys":[{"path":"replicaCount","before":6,"after":2,"outcome":"default","note":null},{"path":"resources.limits.memory","before":"2Gi","after":"512Mi","outcome":"default","note":null},{"path":"resources.requests.cpu","before":"500m","after":"50m","outcome":"default","note":null},{"path":"resources.requests.memory","before":"1Gi","after":"256Mi","outcome":"default","note":null},{"path":"config.gatewayTimeout","before":"2s","after":"5s","outcome":"default","note":null},{"path":"config.gatewayUrl","before":"https://pay.example.org","after":"https://sandbox.example.org","outcome":"default","note":null},{"path":"config.profile","before":"prod","after":"","outcome":"default","note":null},{"path":"podAnnotations.example\\\\.org/team","before":"payments","after":null,"outcome":"removed","note":null}],"cause":"hand-set","score":46,"signs":[{"name":"hand-set","points":24},{"name":"little-left","points":9},{"name":"quarter-changed","points":6},{"name":"long-held-scattered","points":4},{"name":"half-changed","points":2},{"name":"long-held","points":1}],"nearly_paged":false,"chart_version":"1.0.0","baseline_chart_version":"1.0.0","kept":false,"returns_to":[],"not_read":[],"controller":null,"resource_namespace":"shop"}
\.
COPY store.format (version, oldest_accepted) FROM stdin;
1	1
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
eu	\\xe618198757540ea4291540d04ac25560	\\x9ef3c6ce5887327fbcfcef88bef0c102701d166788626598eb75131ec65cdd80fe97caf1374efef0a0887652d6e827fb5b4971fdbd80613326e6e9fb28015655984b890ea58848cbe88988b1052baf0b51753b66670cd631575b31a05b904c25
eu	\\x6617b268892a1eac36dfa76a683beb60	\\xd6e25a878fab35c7aff21ec445d46ea9a2964b1dbeb8549f20f3197b67f09718b1364b3909fd4ddf6b8abbda836daee003a01cef7bad8f2fbfc15225c03237c63ec3648a91b829d43263a8b85d195919a46c5d81157873efa60cfeb5adfdbcd43962cc69d5aeb1ac0b814fcf7f6e7cd321e8c908091c3586db102fcbd51cbd9a9ecb850bf04c9cd2e8d662d2efe536eda1e07b6ee14a23fdde62f483a5e37764698ec24fb89e05598d8592a69d8683ba2dcf27c1517a00733d9d5bd6375c6e0d8fd19d1a7a4dae2704f1a478657aeb3d77ad23cf4fc0df3444a27d313df0823e660b9b9362b642957929470f4865906a83dcd1dad50a488735115fe9595b8eed
eu	\\x9ff14d8bd14f8ea7dd575983e203a7db	\\x167df5b37fbd0889f6643766b19e1093fff19a341f4cfb839795dec8f1b58118437b2088f392707484e88f1023a613252bd7dfcb0bf1cd24c340fb007a7c560762f85158c7430d5bf84e3f14b47c5f33d92f91cb9e03702d745567a9a2f0191681c59dbcbc522f9004f9c7916d0be0f6a0261e378cb38aac885594ac98ef5fd0a9ba376244190fc17208d5c586973636d64342666a2cfba8812fdfdd9254163949d54b2415c5c2e6426aedb82fd951ccaba3c238f7e9a4842cbf8e8543677995266c3b0b30aad2ce9ecd611fa043088973619a418ed069a584b1412f6afa7b61db611cf3edff8fb4716fca2311532d8c5c536e9fa818f108d3293b172de0b3ae8f
eu	\\x7052f3a342807f75006ea18b2d15b5ef	\\xe70ab0342d6b65e6db9d38ebb9e5e06d5097c1421cc4b8884757aa72e2e28240737f915ce0c562734dd8a4cfd57e5919b5e6cb2bef7307ba5acb75e26a54d383b234a2d0278ecfa8c8167f806d0ecc444339d65237ca0313667ead937bd1e62d5094e98139ad9716bfb37404c8a051429736f2038f8df193a3df
eu	\\xac5b9a0522326dc13bdaba20f9ad5b3e	\\x08d329525e171eedd5bfca97167184ada5c3912906ea811ea1c68f0d29bed69e8f7d42b815d5fc5b4ae9771bcc7f94aefe66f97631766e23e9a1ca53fce30e35e52eb33f994ad94ce2ba5d7f7a98bd834fe10f3b2e583a284cba555141f2c0d5b490ca191e009f76467bff70af42720b42e8f082ba1c75f9a560
eu	\\xa8f16640c5922f1327048f3139e902b6	\\x8ec75a8ac987bc458553e7e8f3c9d1b4c51779e85f2b71b99381a1b8c573021982169c6be7403b89f062870c95ef7a7eb636e68362ac02f7963eb8535650e0cbf2acc0a1d3d415486aed84f2b0304533ac6ba2ff5a5885846e58e5e0724977920ea8be56a0f4a79779edb3761bc068047fbb8e03a06b0757de791e6c9db950688f07fbca89df79aa89a0c6a25039652658d6602cb20907128aaf7f7dec0aa4cfe1198d549d46ab6eb807cc545e792284d891b46f2c75008061edadece39afebb0a450e79adcb09ef62e99f2d4e0adc0a149a4653cdde15bef272369a2f00f77ad3bd6fd7531d50a3189a47d4d31307ba385675850b7f838a1a7ae5efccc0aad1b6b082c87f1ad63e00da2e866f993e2dd5107d8efde05e6fd3316c3a45
eu	\\x495567fb79767c881c426517848bdc7c	\\x65bfd30ecf06bd56cf12e0544b7a994621b26380747cf7573ceadc57573689d126bee0852e9a5bb1ae62fb12ee8786cc47102f04eb6275af6d927e442f5a768a1f6f14a0bc7c69bd50072de25130dd7bce701ce11f04c038173e9e8a998e16054d7532af63723fea2e4e026e0d4e7f76748d4feffa1b94c4c71c52e691019bb6bae8e676dc6aa9721a13225f8b85969f336471bc1f5a
\.
COPY store.part_use (release, cluster, id, used_at) FROM stdin;
1	eu	\\xe618198757540ea4291540d04ac25560	2026-03-02T10:00:00.000000000Z
1	eu	\\x6617b268892a1eac36dfa76a683beb60	2026-03-02T10:00:00.000000000Z
1	eu	\\x9ff14d8bd14f8ea7dd575983e203a7db	2026-03-02T09:00:00.000000000Z
1	eu	\\x7052f3a342807f75006ea18b2d15b5ef	2026-03-02T09:00:00.000000000Z
1	eu	\\xac5b9a0522326dc13bdaba20f9ad5b3e	2026-03-02T10:00:00.000000000Z
1	eu	\\xa8f16640c5922f1327048f3139e902b6	2026-03-02T10:00:00.000000000Z
1	eu	\\x495567fb79767c881c426517848bdc7c	2026-03-02T09:00:00.000000000Z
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
COPY store.release (pk, cluster, namespace, name, driver, rules, generation, head, current, status, uninstalled_at, seam) FROM stdin;
1	eu	shop	app	secret	2-d53d18c23212ea7b	0	eefed72bc560832a	eefed72bc560832a	deployed	\N	{"positions":{"first":0,"shift":0},"deployments":{"first":0,"shift":0},"events":{"first":0,"shift":0},"installations":0}
\.
COPY store.restore (release, revision, after, at) FROM stdin;
\.
COPY store.revision (pk, id, release, number, first_deployed, deployed_at, recorded_at, deleted_at, written_at, was_seen_in_cluster, driver, record, record_size, record_values, status, chart, chart_version, app_version, subcharts, helm, client, actor, "position", installation, parent, baseline, has_known_past, shown_status, missing_from, missing_since, was_deployed, is_rollback, overrides, description, labels, images, user_changes, chart_changes, generation) FROM stdin;
2a1b8b7245991726	2a1b8b7245991726	1	1	2026-03-02T09:00:00.000000000Z	2026-03-02T09:00:00.000000000Z	2026-12-27T06:48:13.278617902Z	\N	\N	f	secret	\\x9ff14d8bd14f8ea7dd575983e203a7db	1793	75	superseded	payments-api	1.0.0		[]	3	\N	\N	0	1	\N	\N	t	superseded	\N	\N	t	f	9	Install complete	\N	\N	9	10	0
eefed72bc560832a	eefed72bc560832a	1	2	2026-03-02T09:00:00.000000000Z	2026-03-02T10:00:00.000000000Z	2026-12-27T06:48:13.278617902Z	\N	\N	f	secret	\\x6617b268892a1eac36dfa76a683beb60	1555	62	deployed	payments-api	1.0.0		[]	3	\N	\N	1	1	2a1b8b7245991726	2a1b8b7245991726	t	deployed	\N	\N	t	f	1	Upgrade complete	\N	\N	9	0	0
\.
COPY store.session (id, sealed, expires_at) FROM stdin;
\.
COPY store.status (release, revision, status, at, actor, description) FROM stdin;
1	2a1b8b7245991726	superseded	2026-12-27T06:48:13.253201656Z	\N	\\xa55c05d5252d0e4ef7df4a66ea1f3fc4cc137eb79997ea8fef6ad0e31bff5727a15fc617abc12dd91cf57fac0afe65a5
1	eefed72bc560832a	deployed	2026-12-27T06:48:13.252789685Z	\N	\\x3fd736ebdeee87bc4d573d61fafc9f0ba4f29597b2c19c2555283d2e26e723835d44b8824567add00310d225fb84d0c5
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
CREATE INDEX revision_deployed_at_release_user_changes_chart_changes_idx ON store.revision USING btree (deployed_at) INCLUDE (release, user_changes, chart_changes);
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
ALTER TABLE store.revision ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.status ENABLE ROW LEVEL SECURITY;
ALTER TABLE store.watch ENABLE ROW LEVEL SECURITY;
REVOKE ALL ON PROCEDURE store.admit(IN role name, IN duty text, IN cluster_name text) FROM PUBLIC;
