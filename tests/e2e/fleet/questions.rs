//! Both databases give the same answers.

use std::fs;

use serde_json::{Value, json};

use super::{asker, assert_archived, odd_fleet, publish};
use crate::support::{Logbook, Postgres, Release, column, get, pages, repository, rows};

#[test]
#[ignore = "needs tests/run"]
fn every_question_gives_the_same_json_after_each_step() {
    let (postgres, logbook) = (Postgres::empty(), Logbook::new());
    let demo: Value =
        serde_json::from_slice(&fs::read(repository("src/demo/recording.json")).unwrap()).unwrap();
    publish(&logbook, &postgres, "Demo", rows(&demo["items"]));
    // One revision at a time, then out of their order.
    let mut secrets = odd_fleet(6);
    for secret in secrets.drain(..25) {
        publish(&logbook, &postgres, "eu", &[secret]);
    }
    assert_archived(&logbook, &postgres);
    fastrand::Rng::with_seed(1).shuffle(&mut secrets);
    for some in secrets.chunks(9) {
        publish(&logbook, &postgres, "eu", some);
    }
    let finding = logbook.json("findings")[0]["id"].as_str().unwrap().to_owned();
    logbook.run(["ack", &finding, "--reason", "meant", "--for", "1d"]).success();
    publish(&logbook, &postgres, "eu", &[]);
    assert_archived(&logbook, &postgres);

    let archive = asker(&postgres);
    let mut questions = Vec::from(
        [
            "releases",
            "changes",
            "changes --path *.value --source user",
            "changes --path image --since 2026-03-02T11:00:00.5Z --until 2026-12-18",
            "events",
            "drift app-1",
            "drift payments-api",
            "events --labels ticket=CHG-2 -n shop",
            "findings --state all",
            "findings --state acknowledged",
        ]
        .map(String::from),
    );
    for release in rows(&logbook.json("releases")) {
        let [cluster, namespace, name] =
            ["cluster", "namespace", "release"].map(|field| release[field].as_str().unwrap());
        let own = ["history", "values", "values --all --revision 1", "blame", "diff --all"];
        questions.extend(own.map(|it| format!("{it} {name} -n {namespace} --cluster {cluster}")));
    }
    questions
        .extend(["blame app-1 env", "values app-2 --at 2026-03-02T11:30:00Z"].map(String::from));
    questions.extend(["recover-values app-3", "changes -n shoq", "history ap"].map(String::from));
    // Advice names the database that it was given by.
    let place = regex::Regex::new(r#" --(db|runs-in) [^ "`]+"#).unwrap();
    for question in questions {
        let [own, archived] = [&logbook, &archive].map(|asked| {
            let outcome = asked.run(format!("{question} -o json"));
            (outcome.code, place.replace_all(&(outcome.stdout + &outcome.stderr), "").into_owned())
        });
        assert!(
            own == archived,
            "{question}: {:?}",
            own.1.lines().zip(archived.1.lines()).find(|(a, b)| a != b)
        );
    }

    let server = archive.serve("");
    for (list, question) in [("changes", "changes --path env"), ("events", "events")] {
        let query = if list == "changes" { "path=env&" } else { "" };
        let pages = pages(&server.url(&format!("/api/v1/{list}?{query}page_size=20")));
        let items = pages.iter().flat_map(|page| rows(&page.json()[list]).to_vec());
        assert_eq!(items.collect::<Value>(), logbook.json(question));
    }
    for page in
        ["/", "/changes", "/findings", "/releases/shop/app-0", &format!("/findings/{finding}")]
    {
        assert_eq!(get(&server.url(page)).unwrap().status, 200, "{page}");
    }
    for needs_key in [
        "values app-0 --reveal",
        "diff app-0 --manifest",
        "export-secret app-0 --revision 1 --reveal",
    ] {
        assert!(archive.run(needs_key).error().contains("key"), "{needs_key}");
    }
}

#[test]
#[ignore = "needs tests/run"]
fn text_that_postgresql_cannot_hold_stops_nothing() {
    let (postgres, logbook) = (Postgres::empty(), Logbook::new());
    let mut random = fastrand::Rng::with_seed(1);
    let long: String = std::iter::repeat_with(|| random.alphabetic()).take(9000).collect();
    let mut app = Release::new("shop", "app");
    // The chart's own text is not masked.
    app.defaults["nul"] = json!("a\u{0}b");
    app.deploy(json!({"nul": "a\u{0}b", "k\u{0}": 1, long: 2, "replicaCount": 7}))
        .description("x\u{0}");
    app.deploy(json!({}));
    publish(&logbook, &postgres, "eu", &app.secrets());
    let archive = asker(&postgres);
    assert_eq!(archive.json("values app --revision 1")["nul"], "a\u{0}b");
    assert_eq!(archive.json("history app")[0]["description"], "x\u{fffd}");
    assert!(!rows(&archive.json(["query", "SELECT summary FROM findings"])).is_empty());
}

#[test]
#[ignore = "needs tests/run"]
fn a_query_reads_the_views_and_nothing_else() {
    let (postgres, logbook) = (Postgres::empty(), Logbook::new());
    publish(&logbook, &postgres, "eu", &Release::with_accident("shop", "app").secrets());
    let error = |sql: &str| asker(&postgres).run(["query", sql]).error();
    assert!(error("SELECT * FROM part").contains("there is no view part"));
    assert!(error("SELECT * FROM store.part").contains("one SELECT"));
    assert!(error("SELECT nextval('store.release_pk_seq')").contains("read-only"));
    assert!(error("SELECT * FROM generate_series(1, 100001)").contains("more than 100000 rows"));
    assert!(error("SELECT repeat('x', 40000000)").contains("32 MiB"));
    let endless =
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT 1 FROM n WHERE i = 2";
    assert!(error(endless).contains("within 10 seconds"));
}

/// The stored example is made with `WRITE_FORMAT=1 tests/run --test e2e stored_archive`.
#[rstest::rstest]
#[ignore = "needs tests/run"]
fn the_stored_archive_answers_and_gives_its_cluster_back(#[values(1, 2)] format: u32) {
    let folder = repository(&format!("tests/archive-format-{format}"));
    let mut app = Release::with_accident("shop", "app");
    if format == 2 && std::env::var_os("WRITE_FORMAT").is_some() {
        let (postgres, logbook) = (Postgres::empty(), Logbook::new());
        publish(&logbook, &postgres, "eu", &app.secrets());
        let dump = postgres.dump();
        let lines =
            dump.lines().filter(|line| !line.starts_with("--") && !line.contains("restrict "));
        fs::create_dir_all(&folder).unwrap();
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        fs::write(folder.join("archive.sql"), lines.join("\n") + "\n").unwrap();
        fs::copy(logbook.path("logbook.key"), folder.join("logbook.key")).unwrap();
    }
    let (postgres, logbook) = (Postgres::empty(), Logbook::new());
    postgres.load(fs::read(folder.join("archive.sql")).unwrap());
    assert_eq!(column(&asker(&postgres).json("findings"), "severity"), json!(["critical"]));

    fs::copy(folder.join("logbook.key"), logbook.path("logbook.key")).unwrap();
    logbook.run(["restore", "--archive", &postgres.url(), "--cluster", "eu"]).success();
    app.rollback(1);
    publish(&logbook, &postgres, "eu", &app.secrets());
    assert_eq!(asker(&postgres).json("findings"), json!([]));

    postgres.sql("UPDATE store.format SET version = 3");
    asker(&postgres).run("releases").success();
    postgres.sql("UPDATE store.format SET version = 4, oldest_accepted = 3");
    assert!(asker(&postgres).run("releases").error().contains("format 4"));
}
