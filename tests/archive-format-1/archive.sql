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
COPY store.cluster (cluster, logbook, sequence, key_check) FROM stdin;
eu	dff80be737342f1b5a415611fdbdc543	1	\\x3202b1c755ed6f27d5537afeb7804827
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
2245cff74500	1	eefed72bc560832a	1	2a1b8b7245991726	values-lost	critical	critical	2026-12-29T16:24:23.870051048Z	\N	\N	\N	["replicaCount","resources.limits.memory","resources.requests.cpu","resources.requests.memory","config.gatewayTimeout","config.gatewayUrl","config.profile","podAnnotations.example\\\\.org/team"]	7	10	{"summary":"Revision 2 lost 8 of the 9 values that revision 1 overrode; 7 fell back to chart defaults.","reasons":["Only image.tag was supplied: probably `helm upgrade --set` without the values files.","None of the earlier settings was kept, and 1 value would fit a `--set`.","Little is left: 1 override.","88% of the overrides went or changed at once.","Values that had long held changed together in config, podAnnotations, replicaCount and resources.","At most half of the overrides are as they were.","config.gatewayTimeout had not changed since revision 1, of 2026-03-02."],"effects":["Deployment/app: replicas 6 to 2","Deployment/app: checksum/values changed"],"advice":"","keys":[{"path":"replicaCount","before":6,"after":2,"outcome":"default","note":null},{"path":"resources.limits.memory","before":"2Gi","after":"512Mi","outcome":"default","note":null},{"path":"resources.requests.cpu","before":"500m","after":"50m","outcome":"default","note":null},{"path":"resources.requests.memory","before":"1Gi","after":"256Mi","outcome":"default","note":null},{"path":"config.gatewayTimeout","before":"2s","after":"5s","outcome":"default","note":null},{"path":"config.gatewayUrl","before":"https://pay.example.org","after":"https://sandbox.example.org","outcome":"default","note":null},{"path":"config.profile","before":"prod","after":"","outcome":"default","note":null},{"path":"podAnnotations.example\\\\.org/team","before":"payments","after":null,"outcome":"removed","note":null}],"cause":"hand-set","score":46,"signs":[{"name":"hand-set","points":24},{"name":"little-left","points":9},{"name":"quarter-changed","points":6},{"name":"long-held-scattered","points":4},{"name":"half-changed","points":2},{"name":"long-held","points":1}],"nearly_paged":false,"chart_version":"1.0.0","baseline_chart_version":"1.0.0","kept":false,"returns_to":[],"not_read":[],"controller":null,"resource_namespace":"shop"}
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
eu	\\xf1af98a0db506ea02cb3bc1dfee48df8	\\x9a8c94294b43d9c486e86f26315489210c3c38e042ca4a3551549d02fc3e628339b1d2126997c7c66735af815060ef85c22e309776b3587941c9483439ebcdcb709680ed43bb3e5c97a9be19fa67b46feacd371a49f26abdf02366889773ecdfa98610b2dee7de4712fbdadfa6c385ca0ae78fc26b41c6be036c
eu	\\x2140b6e01a68263b795ec6741beb2f0c	\\x12bf07395bf5513ae85a7f9bf8c6bf3f389b88bffe241ee0cf67c42aec752c175c388eb2150af6638e6671105eb14c77cedda0d3d5135323978edbe16892f3c104ec990ca36071d621c92afa988a89281133af42f053565188d2c92ea7a9badf47be0e2428343bb963f0dadd1f88dfd014935e1b54bd17a2688be0117c28b24489c970594485ea529c7f5b9d99f5a9c55f80bb31b4143e9b5d957864468ac007c5409400542431951ebbac4209fd394f2589f9691b0cbabab8eb774778c3e5c2d763a7d4f03775a76616d664159212d1d8cc69b04ace29550ef7f3711a4f0e16206cfcb0850fbf267b8cd4ae0ca941606f04d4b4f8a3bef0a7ed6219996ab03b02
eu	\\x270049be7a84492c471ce121c9f68d21	\\x9697fe9bca638333541fa002f18357e484931b850824ad08dc2f60147041ec4e9fb69604241d17e8e39f62d3f311e94e0f8198c785825d578571a202b215d030e515a9bde881d6f081e06fcdce0194bf8e6c1e86e3143fcea93cd19866c9fff5
eu	\\x8353e5fe435ad5d674465f6a2d76bd1b	\\x951597f2d42ccfdfa7f275f2bec2cf064c25ffff4187deaa7f3c08597c6560e42808e7672dbd82342d56ae49361397e1951b81f914e98c25fa81aa361d323eef4938c86638c8597c0690b3362c77d03410f64001e7d148db64f9feb1efa4c6f001d983a7f1b02a79012622a28c431cfa99cd11280bac18cc7f672855299e0089554e88a0b7fa0e0d354d20b9814d38eef2f201c445125af49f30f373cb85828814cb546095a7fccb508d8e5e58652fb7087c1853351546d69ed88d677a2a38ebe5ae5d321450619b24874968114af5f768289e5b0d3560bd6af1e2890fa195dc7c174a51a45b61a0ead6ce2a38777ce868143ccbcff8475f2a6585fee52cd0cd05fb0227fff983a7a32e991f81b2e23262c6e0d245807984207d70d019
eu	\\x97eb71dac385c5cda63433b94c8b3ae9	\\x5e01fdbeb04b255c88ddd9b160db4e361fa136d797a5cbbe85fc5b74e67c5211f69c49d7315da64697422adccffe66cce3b6edc63fc7e0ce8c0a61823740e300f222616f162bdadad0dfe2e281c4fb0d8afe2d5bd43cc559dbfd083d5014886953cf2e7ffea818dd59dbb19bee16711675c7db4c38092cceca2fa28f626060c666b206b0f6e7117be3cb9551d0a48b8d114b16d9b8fbe7558f7a9e74a4ca7e5a587232a3b72d7c9de67c30f64bf22a2da3586635ff324c071dafbf03d054d377e7c6ab4eeb5f7e65fceeec048fe1a29c89ec8c8c707dfbca5c7881346e92da4f3606682f9d361ee0c09ef4b96feba9919c211c68fcf26e6d55a8a9fb8685fdc7
eu	\\x29c5fec451db022aa6e54460d1bad762	\\x5e7ba397f8b7482fd36c6da89de99841753a87839b75b78b639ca87e36fae84c1ecc7651d23ded4ec363356eacfcda0d1a1e515f0a50c49a2b4c92c6e8db46424bfacca09c7a8d61cc876a57c3da427ed74aad7074dfe9299b7bd65e26ec4e0a50470007a3181c607956df488680916afeacae06ca00737242b8eb1b6080d132c0331b5846b804e1ac32dc6f39f1ff304e5094d42fa0
eu	\\xf30324992f9356b49de7077fbc4b655c	\\x493c110db26255967c4756d5bc2eb59b4b3aece6c11fc4ee61ef8bfaaea98a88022b1ce62d65eed4d19e71ae35a7aa1ab2ea29ece025db079156e11b09e15800698c380b7d6f32deef09462f922408ab9ff8f148c05ffd977cc270f33d079e7349d5e11fa1e3bef9fffb7db4a18986d2cf38c8644e21ab6b1488
\.
COPY store.part_use (release, cluster, id, used_at) FROM stdin;
1	eu	\\xf1af98a0db506ea02cb3bc1dfee48df8	2026-03-02T10:00:00.000000000Z
1	eu	\\x2140b6e01a68263b795ec6741beb2f0c	2026-03-02T09:00:00.000000000Z
1	eu	\\x270049be7a84492c471ce121c9f68d21	2026-03-02T10:00:00.000000000Z
1	eu	\\x8353e5fe435ad5d674465f6a2d76bd1b	2026-03-02T10:00:00.000000000Z
1	eu	\\x97eb71dac385c5cda63433b94c8b3ae9	2026-03-02T10:00:00.000000000Z
1	eu	\\x29c5fec451db022aa6e54460d1bad762	2026-03-02T09:00:00.000000000Z
1	eu	\\xf30324992f9356b49de7077fbc4b655c	2026-03-02T09:00:00.000000000Z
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
1	eu	shop	app	secret	3-d53d18c23212ea7b	0	eefed72bc560832a	eefed72bc560832a	deployed	\N	{"positions":{"first":0,"shift":0},"deployments":{"first":0,"shift":0},"events":{"first":0,"shift":0},"installations":0}
\.
COPY store.restore (release, revision, after, at) FROM stdin;
\.
COPY store.review (release, secrets) FROM stdin;
1	\\x45f635bbff7d98a84bdcb1d4de1bad6026d1d520cebcbd288d3532a6f132089176fb18ab7059c3afdfeb2a61
\.
COPY store.revision (pk, id, release, number, first_deployed, deployed_at, recorded_at, deleted_at, written_at, was_seen_in_cluster, driver, record, record_size, record_values, status, chart, chart_version, app_version, subcharts, helm, client, actor, "position", installation, parent, baseline, has_known_past, shown_status, missing_from, missing_since, was_deployed, is_rollback, overrides, description, labels, images, user_changes, chart_changes, generation) FROM stdin;
2a1b8b7245991726	2a1b8b7245991726	1	1	2026-03-02T09:00:00.000000000Z	2026-03-02T09:00:00.000000000Z	2026-12-29T16:24:23.795653302Z	\N	\N	f	secret	\\x2140b6e01a68263b795ec6741beb2f0c	1793	75	superseded	payments-api	1.0.0		[]	3	\N	\N	0	1	\N	\N	t	superseded	\N	\N	t	f	9	Install complete	\N	\N	9	10	0
eefed72bc560832a	eefed72bc560832a	1	2	2026-03-02T09:00:00.000000000Z	2026-03-02T10:00:00.000000000Z	2026-12-29T16:24:23.830553034Z	\N	\N	f	secret	\\x97eb71dac385c5cda63433b94c8b3ae9	1555	62	deployed	payments-api	1.0.0		[]	3	\N	\N	1	1	2a1b8b7245991726	2a1b8b7245991726	t	deployed	\N	\N	t	f	1	Upgrade complete	\N	\N	9	0	0
\.
COPY store.session (id, sealed, expires_at) FROM stdin;
\.
COPY store.status (release, revision, status, at, actor, description) FROM stdin;
1	2a1b8b7245991726	superseded	2026-12-29T16:24:23.793309357Z	\N	\\x7bbdc50dd4954ce00db7533ee8ac3f517f307ec47cf707e37b999c7778649cedc3bc5a3b90ca941b93edb9c1af46cfcd
1	eefed72bc560832a	deployed	2026-12-29T16:24:23.793800588Z	\N	\\xf0b2308003a5849819c1f8c335f0194e1c777d8b7d72a276a925b2e1b1614be6b5a2f5cb59b379345e52c2ed019e6742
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
