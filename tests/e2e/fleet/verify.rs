//! `verify` on the archive, with a cluster's key.

use serde_json::json;

use super::{publish, verify_archive};
use crate::support::{Logbook, Postgres, Release, hotfix, production};

/// A release for each alteration, and what is done to it. `$1` stands for its key.
const ALTERATIONS: [(&str, &str); 11] = [
    ("hidden", "UPDATE event SET release = -1 WHERE release = $1"),
    (
        "stripped",
        "UPDATE revision SET actor = 'someone', digest = NULL WHERE release = $1;
         UPDATE release SET digest = NULL WHERE pk = $1",
    ),
    ("value", "UPDATE leaf SET value = '7' WHERE value = '6' AND release = $1"),
    ("actor", "UPDATE revision SET actor = 'someone' WHERE release = $1 AND number = 1"),
    ("verdict", "UPDATE finding SET severity = 'info' WHERE release = $1"),
    ("event", "DELETE FROM event WHERE release = $1 AND ordinal = 0"),
    ("middle", "DELETE FROM revision WHERE release = $1 AND number = 2"),
    ("last", "DELETE FROM revision WHERE release = $1 AND number = 4"),
    ("digest", "UPDATE revision SET digest = NULL WHERE release = $1 AND number = 2"),
    ("whole", "DELETE FROM release WHERE pk = $1"),
    (
        "record",
        "UPDATE part SET sealed = '\\x00'
         WHERE id = (SELECT record FROM revision WHERE release = $1 AND number = 4)",
    ),
];

fn release(name: &str) -> Release {
    let mut release = Release::new("shop", name);
    for values in [production(), production(), production(), hotfix()] {
        release.deploy(values);
    }
    release
}

#[test]
#[ignore = "needs tests/run"]
fn it_names_each_release_that_was_altered_even_after_the_next_publication() {
    let (logbook, postgres) = (Logbook::new(), Postgres::empty());
    let names = ALTERATIONS.map(|(name, _)| name);
    let all = names.iter().chain(&["sound"]).flat_map(|name| release(name).secrets());
    publish(&logbook, &postgres, "eu", &Vec::from_iter(all));
    assert!(verify_archive(&logbook, &postgres).exits(0).stdout.contains("48 revisions"));

    for (name, sql) in ALTERATIONS {
        let sql = sql.replace("$1", &format!("(SELECT pk FROM release WHERE name = '{name}')"));
        postgres.sql(&format!("SET search_path = store; {sql}"));
    }
    let assert_named = |names: &[&str]| {
        let said = verify_archive(&logbook, &postgres).exits(1).stdout;
        let is_named = |name| said.contains(&format!("{name} in shop of cluster eu"));
        assert!(names.iter().copied().all(is_named) && !is_named("sound"), "{said}");
    };
    assert_named(&names);

    let again = ["value", "actor", "event", "digest", "stripped", "sound"].map(|name| {
        let mut release = release(name);
        release.deploy(json!({"replicaCount": 6}));
        release.secrets()
    });
    publish(&logbook, &postgres, "eu", &again.concat());
    // The values were sent again, which has put that one right.
    assert_eq!(postgres.sql("SELECT count(*) FROM store.leaf WHERE value = '7'"), "0");
    assert_named(&["actor", "event", "digest", "stripped"]);

    let stranger = Logbook::of(&[]);
    assert!(verify_archive(&stranger, &postgres).error().contains("sealed with that key"));
}
