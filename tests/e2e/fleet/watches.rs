//! The archive knows when a cluster was watched, and when it was not.

use super::{asker, contents, publish};
use crate::support::{Cluster, Database, Logbook, Postgres, eventually_eq};

#[test]
#[ignore = "needs tests/run"]
fn a_stretch_that_was_shortened_leaves_a_gap_in_the_archive_too() {
    let (cluster, postgres) = (Cluster::empty(), Postgres::empty());
    let (logbook, archive) = (Logbook::on(&cluster), asker(&postgres));
    publish(&logbook, &postgres, "eu", &[]);
    let hour = |hour: u8| format!("'2020-01-01T{hour:02}:00:00.000000000Z'");
    let stretch =
        |since, until| format!("('eu', 'secret', 'shop', {}, {})", hour(since), hour(until));
    let record = |stretches: &[String]| {
        let sql = format!("INSERT OR REPLACE INTO watch VALUES {}", stretches.join(", "));
        Database::write(&logbook.db()).texts(&sql);
    };
    let coverage = ["(SELECT * FROM coverage WHERE namespace = 'shop') v"];
    let wait_for_archive = |rows: usize| {
        let recorded = contents(&logbook, &coverage);
        assert_eq!(recorded.len(), rows, "{recorded:?}");
        eventually_eq(recorded, || contents(&archive, &coverage));
    };

    record(&[stretch(1, 5)]);
    let _daemon = logbook.serve(format!("--cluster eu --archive {}", postgres.url()));
    wait_for_archive(1);
    // One commit holds both the end of a watch that proved wrong and the start of the next.
    record(&[stretch(1, 2), stretch(6, 9)]);
    wait_for_archive(3);
    record(&[stretch(1, 2), stretch(6, 7)]);
    wait_for_archive(3);
}
