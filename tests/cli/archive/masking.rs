//! A value that is recognised only after it was stored in the clear.

use std::fs;

use serde_json::json;

use super::holds;
use crate::support::{Logbook, Release};

const RELEASES: usize = 6;
const REVISIONS: usize = 4;

fn licence(release: usize, revision: usize) -> String {
    format!("granted-{release}-{revision}-until-2031")
}

#[test]
fn a_value_that_is_recognised_late_stays_nowhere_in_the_file_or_a_backup() {
    let logbook = Logbook::new();
    let mut releases: Vec<_> =
        (0..RELEASES).map(|n| Release::new("shop", &format!("app-{n}"))).collect();
    for revision in 0..REVISIONS {
        for (n, release) in releases.iter_mut().enumerate() {
            release
                .deploy(json!({"grant": licence(n, revision), "motto": "x".repeat(n * revision)}));
        }
        logbook.scan(&releases.iter().flat_map(Release::secrets).collect::<Vec<_>>());
    }
    assert!(holds(&logbook.stored_bytes(), &licence(0, 0)));

    for (n, release) in releases.iter_mut().enumerate() {
        let licences: Vec<_> = (0..REVISIONS).map(|revision| licence(n, revision)).collect();
        release.deploy(json!({"passwords": licences}));
    }
    logbook.scan(&releases.iter().flat_map(Release::secrets).collect::<Vec<_>>());

    logbook.run("backup copy.db").success();
    assert!(!holds(&fs::read(logbook.path("copy.db")).unwrap(), "-until-2031"), "in the backup");
    assert!(!holds(&logbook.stored_bytes(), "-until-2031"), "in the database");
    assert_eq!(logbook.json("values app-3 --revision 2 --reveal")["grant"], licence(3, 1));
}
