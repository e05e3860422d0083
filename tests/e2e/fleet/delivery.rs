//! What is done at the archive counts in a cluster only once that has taken it.

use serde_json::json;

use super::{asker, publish};
use crate::support::{Logbook, Postgres, Release, column, get};

#[test]
#[ignore = "needs tests/run"]
fn an_acknowledgement_reads_as_not_delivered_until_its_cluster_has_it() {
    let (postgres, cluster) = (Postgres::empty(), Logbook::new());
    publish(&cluster, &postgres, "eu", &Release::with_accident("shop", "app").secrets());
    let archive = asker(&postgres);
    let server = archive.serve("");
    let id = archive.json("findings")[0]["id"].as_str().unwrap().to_owned();
    let finding = format!("findings --id {id}");
    let warnings = || {
        let commands = [finding.clone(), format!("{finding} -o markdown"), "events".into()];
        let printed = commands.map(|command| archive.run(command).success());
        let paths = [&format!("/findings/{id}"), "/findings?state=all", "/changes?release=app"];
        let pages = paths.map(|path| get(&server.url(path)).unwrap().body);
        printed.iter().chain(&pages).filter(|text| text.contains("not delivered")).count()
    };
    assert_eq!(warnings(), 0);

    for (flags, warning, state) in [
        ("--reason meant", "cluster eu may go on paging", "acknowledged"),
        ("--undo", "The withdrawal is not delivered", "open"),
    ] {
        let said = archive.run(format!("ack {id} {flags} --server {}", server.url(""))).success();
        assert!(said.contains(warning), "{said}");
        assert_eq!(column(&archive.json(finding.as_str()), "is_delivered"), json!([false]));
        assert_ne!(cluster.json(finding.as_str())[0]["state"], state);
        assert_eq!(warnings(), 6);

        publish(&cluster, &postgres, "eu", &[]);
        assert_eq!(cluster.json(finding.as_str())[0]["state"], state);
        assert_eq!(column(&archive.json(finding.as_str()), "is_delivered"), json!([true]));
        assert_eq!(warnings(), 0);
    }
}
