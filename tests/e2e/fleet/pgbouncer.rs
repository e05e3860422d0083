//! The archive behind a pooler in session mode.

use super::{VIEWS, assert_same, contents, try_publish};
use crate::support::{Logbook, Postgres, Release, hotfix, production};

#[test]
#[ignore = "needs tests/run"]
fn the_archive_is_set_up_written_and_read_through_pgbouncer() {
    let (postgres, logbook) = (Postgres::empty(), Logbook::new());
    let (_pgbouncer, url) = postgres.behind_pgbouncer();
    let mut app = Release::new("shop", "app");
    // The second run needs the lock that the first held on a pooled connection.
    for (values, status) in [(production(), 0), (hotfix(), 1)] {
        app.deploy(values);
        try_publish(&logbook, &url, "eu", &app.secrets()).exits(status);
    }
    let asker = Logbook::new().env("HELM_LOGBOOK_DB", &url);
    assert_same(&contents(&logbook, &VIEWS), &contents(&asker, &VIEWS));
    assert_eq!(asker.json("findings")[0]["id"], logbook.json("findings")[0]["id"]);
}
