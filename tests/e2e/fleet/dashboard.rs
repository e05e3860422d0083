//! The queries of the fleet's dashboard, under a reader's role. `tests/dashboard/check.sh` checks
//! its shape.

use serde_json::{Value, json};

use super::publish;
use crate::support::{Logbook, Postgres, Release, rows};

const DASHBOARD: &str = include_str!("../../../dashboards/helm-logbook-fleet.json");

/// As Grafana expands its macros and the dashboard's variables.
fn expanded(query: &str) -> String {
    let time_filter = regex::Regex::new(r"\$__timeFilter\((\w+)\)").unwrap();
    time_filter
        .replace_all(query, "$1 BETWEEN '2026-01-01T00:00:00Z' AND '2027-01-01T00:00:00Z'")
        .replace("$__timeTo()", "'2027-01-01T00:00:00Z'")
        .replace("${cluster:sqlstring}", "'eu','us'")
        .replace("${namespace:sqlstring}", "'shop'")
        .replace("${image:sqlstring}", "'web:'")
}

#[test]
#[ignore = "needs tests/run"]
fn every_query_has_data_and_counts_only_what_is_selected() {
    let postgres = Postgres::empty();
    let pod = json!({
        "kind": "Pod",
        "metadata": {"name": "web"},
        "spec": {"containers": [{"name": "main", "image": "web:2"}]},
    });
    let broken = Release::with_accident("shop", "app");
    let mut repaired = Release::with_accident("shop", "app");
    repaired.rollback(1).manifest(&format!("---\n{pod}\n"));
    for (cluster, app) in [("eu", &broken), ("us", &repaired), ("not-selected", &broken)] {
        publish(&Logbook::new(), &postgres, cluster, &app.secrets());
    }
    let owner = Logbook::new().env("HELM_LOGBOOK_ARCHIVE", postgres.url());
    owner.write("password", "not-a-real-password");
    owner.run("archive-role grafana --reads --password-file password").success();
    let reader = postgres.url_of("grafana", "not-a-real-password");
    let answer = |query: &Value| {
        let query = expanded(query.as_str().unwrap());
        let answer = postgres.psql(&reader, &query).success().trim_end().to_owned();
        assert!(!answer.is_empty(), "{query}");
        answer
    };

    let dashboard: Value = serde_json::from_str(DASHBOARD).unwrap();
    let variables = rows(&dashboard["templating"]["list"]).iter();
    let lists: Vec<_> =
        variables.filter(|it| it["type"] == "query").map(|it| answer(&it["query"])).collect();
    assert_eq!((lists[0].lines().count(), &*lists[1]), (3, "shop"));

    let panels = rows(&dashboard["panels"]).iter().filter(|panel| panel["type"] != "row");
    let answers: Vec<_> =
        panels.map(|panel| (&panel["title"], answer(&panel["targets"][0]["rawSql"]))).collect();
    assert_eq!(answers.len(), DASHBOARD.matches("rawSql").count(), "no query is passed over");
    let of = |title: &str| &answers.iter().find(|(it, _)| *it == title).unwrap().1;
    assert_eq!(["Deploys", "Accidents", "Still open"].map(of), ["5", "2", "1"]);
    assert_eq!(of("Time to repair"), "3600");
    assert!(of("Where an image runs").starts_with("web:2|us|shop|app|Pod/web|main|3|"));
}
