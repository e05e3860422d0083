//! The dashboard's queries, on a real Prometheus. `tests/dashboard/check.sh` checks its shape.

use jiff::Timestamp;
use serde_json::Value;

use super::monitoring::Monitoring;
use crate::support::{Cluster, eventually, rows};

const DASHBOARD: &str = include_str!("../../../dashboards/helm-logbook.json");

/// Every query must return data, both with "All" and with one cluster and namespace chosen.
pub fn assert_every_query_has_data(monitoring: &Monitoring, namespace: &str) {
    let dashboard: Value = serde_json::from_str(DASHBOARD).unwrap();
    let variable = |name: &str| {
        rows(&dashboard["templating"]["list"]).iter().find(|v| v["name"] == name).unwrap()
    };
    let all = |name| variable(name)["allValue"].as_str().unwrap();
    let targets = rows(&dashboard["panels"])
        .iter()
        .filter(|panel| panel["type"] != "row")
        .flat_map(|p| rows(&p["targets"]));
    let queries: Vec<_> = targets
        .chain(rows(&dashboard["annotations"]["list"]))
        .map(|query| &query["expr"])
        .collect();
    assert_eq!(queries.len(), DASHBOARD.matches(r#""expr""#).count(), "no query is passed over");

    for (cluster, namespace) in [(all("cluster"), all("namespace")), (Cluster::NAME, namespace)] {
        for query in &queries {
            let expression = interpolate(query, cluster, namespace);
            eventually(&format!("{expression} has data"), || monitoring.query(&expression).pop());
        }
    }
    for query in &queries {
        let elsewhere = interpolate(query, "elsewhere", namespace);
        assert_eq!(
            monitoring.query(&elsewhere),
            [] as [Value; 0],
            "{elsewhere} follows the cluster variable"
        );
    }

    for (name, expected) in [("cluster", Cluster::NAME), ("namespace", namespace)] {
        let query = interpolate(&variable(name)["query"], Cluster::NAME, namespace);
        let (series, label) = query
            .strip_prefix("label_values(")
            .unwrap()
            .trim_end_matches(')')
            .rsplit_once(", ")
            .unwrap();
        let choices = monitoring.api(&format!("label/{label}/values"), &[("match[]", series)]);
        assert!(rows(&choices).contains(&expected.into()), "{name}: {choices}");
    }
}

/// Fills in the variables as Grafana does, for the last hour.
fn interpolate(query: &Value, cluster: &str, namespace: &str) -> String {
    let from = (Timestamp::now().as_millisecond() - 3_600_000).to_string();
    let variables = [
        ("$cluster", cluster),
        ("$namespace", namespace),
        ("$__interval", "5m"),
        ("$__from", &from),
    ];
    variables
        .iter()
        .fold(query.as_str().unwrap().to_owned(), |query, (name, value)| query.replace(name, value))
}
