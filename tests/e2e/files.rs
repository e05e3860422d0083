//! `blame` on what real Helm made of values files, subcharts and `--reuse-values`.

use serde_json::{Value, json};

use crate::support::{Cluster, HelmVersion, Logbook, rows};

const SCALARS: &str = r#"1.10 1.0 0755 0o17 0x1F 0X1f 0b101 -0b11 08 09.5 -012 +12 0 -0 00 1_000 1__0 _1 1e3 1E+3 1e 1e999 .5 ._5 .5_0 5.
    -.5 +.5e1 0x 0x1p2 1:30 12:30:45 2001-12-14 2001-12-14T21:59:43Z 1.2.3 1,000 9007199254740993 18446744073709551615
    99999999999999999999999 0777777777777777777777777 y Y yes Yes YES yEs n NO nO on ON off Off true True tRUE ~ null Null nULL
    = + inf NaN .Nan "1.10" 'NO' "\u00e5\t" 'it''s' å"#;

const STRUCTURES: &str = "\
base: &base {port: 80, tls: {enabled: yes}}
other: &other {port: 81, name: other}
alias: *base
mergedFirst: {<<: *base, port: 1}
mergedLast: {port: 1, <<: *base}
mergedList: {<<: [*other, *base]}
notMerged: {'<<': *other}
repeated: {a: 1}
repeated: {b: 2}
keys: {on: 1, no: 2, 0755: 3, 1.10: 4, 1e7: 5, 0.00001: 6, 3.14159265358979: 7, 2001-12-14: 8, '': 9, a.b: 10}
tagged: [!!str 1, !!int '2', !!float 3, !!binary aGk=, !custom 4, ! 5, !!null '', !!bool 'yes']
empty:
map: {}
list:
- a
-
- {b: [1, no]}
folded: >-
  one
  two

  three
literal: |
  no line break ends this file";

/// Each is given to Helm as `-f` files, in this order.
fn pipelines() -> Vec<Vec<String>> {
    let scalars = SCALARS
        .split_whitespace()
        .enumerate()
        .map(|(index, scalar)| format!("s{index}: {scalar}\n"));
    let files = |files: &[&str]| files.iter().map(|file| file.to_string()).collect();
    vec![
        vec![scalars.collect(), STRUCTURES.into()],
        vec![format!("\u{feff}{}\r\n", STRUCTURES.replace('\n', "\r\n"))],
        files(&[
            "a: {b: 1, c: 1}\n---\na: {b: 2}\nd: 2\n...\n---\n",
            "",
            "# nothing\n",
            "---\n---\ne: 3\n",
        ]),
        files(&[
            "m: {a: 1}\ns: 1\nz: {a: 1}\nl: [1, 2]\ne: {a: 1}\n",
            "m: 2\ns: {a: 2}\nz: null\nl: [3]\ne: {}\n",
        ]),
    ]
}

fn row<'a>(values: &'a Value, path: &str) -> &'a Value {
    rows(values)
        .iter()
        .find(|row| row["path"] == path)
        .unwrap_or_else(|| panic!("no {path} in {values}"))
}

#[test]
#[ignore = "needs tests/run"]
fn files_are_read_and_merged_as_each_helm_does() {
    let cluster = Cluster::empty();
    cluster.write("bare/Chart.yaml", "apiVersion: v2\nname: bare\nversion: 1.0.0\n");
    let logbook = Logbook::on(&cluster);
    for version in HelmVersion::BOTH {
        let helm = cluster.helm(version, &version.to_string());
        for (number, files) in pipelines().iter().enumerate() {
            let write = |(index, text)| {
                format!(" -f {}", cluster.write(&format!("{index}.yaml"), text).display())
            };
            let flags: String = files.iter().enumerate().map(write).collect();
            helm.run(format!("install app{number} bare{flags}"));
            logbook.run("scan");

            let values = logbook.json(format!("blame app{number} -n {version}{flags}"));
            let is_explained = |row: &&Value| {
                row["agreement"] == if row["origin"].is_null() { "shadowed" } else { "same" }
            };
            let unexplained: Vec<_> = rows(&values)
                .iter()
                .filter(|row| !is_explained(row))
                .map(|row| (&row["path"], &row["value"]))
                .collect();
            assert!(
                !rows(&values).is_empty() && unexplained.is_empty(),
                "{version}, pipeline {number}: {unexplained:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs tests/run"]
fn blame_knows_carried_values_and_what_a_subchart_renders_with() {
    let cluster = Cluster::empty().with_chart();
    let logbook = Logbook::on(&cluster);
    for version in HelmVersion::BOTH {
        let helm = cluster.helm(version, &version.to_string());
        helm.run("install app chart -f prod.yaml");
        // As first seen: newer Helms write the null into this record afterwards.
        logbook.run("scan");
        helm.run("upgrade app chart --reuse-values --set replicaCount=null,global.region=us");
        logbook.run("scan");

        let values = logbook.json(format!("blame app -n {version}"));
        assert_eq!(row(&values, "cache.ttl")["subchart"], "cache");
        assert_eq!(row(&values, "cache.global.region")["renders_as"], "us");
        assert_eq!(
            cluster.kubectl(format!("get configmap app-cache -n {version} -o json")).json()["data"]
                ["REGION"],
            "us"
        );
        let replicas = row(&values, "replicaCount");
        assert_eq!(
            json!([replicas["origin"], replicas["value"], replicas["since"]]),
            json!(["carried", 6, 1]),
            "{version}"
        );
    }
}
