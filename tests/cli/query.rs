//! `query`: what it lets through, what it refuses, and its CSV.

use serde_json::json;

use crate::support::{Logbook, Release, eventually};

fn logbook() -> Logbook {
    Logbook::of(&Release::with_accident("shop", "app").secrets())
}

#[test]
fn rows_keep_their_types_and_the_order_of_their_columns() {
    let sql = "-- a; b\nSELECT max(revision) AS z, 1.5 AS a, ';' AS a, NULL AS n, x'ff' AS b FROM revisions;\n";
    let outcome = logbook().run(["query", "-o", "json", sql]);
    assert_eq!(outcome.json(), json!([{"z": 2, "a": 1.5, "a:2": ";", "n": null, "b": "ff"}]));
    assert!(outcome.stdout.find("\"z\"") < outcome.stdout.find("\"a\""));
}

#[test]
fn nothing_but_one_select_on_the_views_is_run() {
    let logbook = logbook();
    let before = std::fs::read(logbook.db()).unwrap();
    for (sql, cause) in [
        ("DELETE FROM acknowledgement", "one SELECT"),
        ("ATTACH 'other.db' AS other", "one SELECT"),
        ("VACUUM INTO 'other.db'", "one SELECT"),
        ("PRAGMA query_only = off", "one SELECT"),
        ("EXPLAIN SELECT * FROM revisions", "one SELECT"),
        ("SELECT 1; VACUUM INTO 'other.db'", "one SELECT"),
        ("SELECT $a('); VACUUM INTO 'other.db'; --')", "one SELECT"),
        ("SELECT 1 /*/ ' */; VACUUM INTO 'other.db' --'", "one SELECT"),
        ("SELECT * FROM \"PRAGMA_database_list\"", "one SELECT"),
        ("", "one SELECT"),
        ("WITH x AS (SELECT 1) DELETE FROM acknowledgement", "no view"),
        ("SELECT * FROM part", "no view part"),
        ("SELECT * FROM main.part", "no view part"),
        ("SELECT (SELECT secrets FROM 'REVIEW') FROM revisions", "no view review"),
        ("SELECT load_extension('other')", "not authorized"),
        ("SELECT nonsense FROM revisions", "no such column: nonsense"),
    ] {
        let error = logbook.run(["query", sql]).error();
        assert!(error.contains(cause), "{sql}: {error}");
    }
    assert!(!logbook.path("other.db").exists() && std::fs::read(logbook.db()).unwrap() == before);
}

#[test]
fn a_query_ends_at_each_limit() {
    let (logbook, endless) =
        (logbook(), "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)");
    for (sql, cause) in [
        (format!("{endless} SELECT count(*) FROM n"), "10 seconds"),
        ("SELECT zeroblob(40000000)".into(), "32 MiB"),
        ("SELECT length(randomblob(900000000))".into(), "256 MiB"),
    ] {
        let error = logbook.run(["query", &sql]).error();
        assert!(error.contains(cause), "{sql}: {error}");
    }
}

#[test]
fn a_result_may_have_100_000_rows_and_no_more() {
    let logbook = logbook();
    let count_to = |last: u32| {
        let numbers = format!("SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {last}");
        let sql = format!("WITH RECURSIVE n(i) AS ({numbers}) SELECT i FROM n");
        eventually("a busy machine does not reach the limit of time first", || {
            let outcome = logbook.run(["query", "--csv", &sql]);
            (!outcome.stderr.contains("10 seconds")).then_some(outcome)
        })
    };
    assert_eq!(count_to(100_000).success().lines().last(), Some("100000"));
    let error = count_to(100_001).error();
    assert!(error.contains("more than 100000 rows"), "{error}");
}

#[test]
fn csv_has_no_cell_that_a_spreadsheet_would_run() {
    let logbook = logbook();
    let sql = "SELECT '=1+1' AS \"@a\", ' +x' AS b, -1 AS c, '-2' AS d, 'x;=1' AS e, char(9) || '=1' AS f";
    let expected = r#""'@a","b","c","d","e","f"
"'=1+1","' +x",-1,-2,"x;=1","\t=1"
"#;
    assert_eq!(logbook.run(["query", "--csv", sql]).success(), expected);
    assert_eq!(
        logbook.run(["query", "--csv", "SELECT revision FROM revisions WHERE 0"]).success(),
        "\"revision\"\n"
    );
}
