-- The releases whose latest revision has no verdict.
CREATE TABLE store.unjudged (
    cluster   text NOT NULL,
    namespace text NOT NULL,
    name      text NOT NULL,
    cause     text NOT NULL,
    PRIMARY KEY (cluster, namespace, name)
);
GRANT SELECT ON store.unjudged TO PUBLIC;
