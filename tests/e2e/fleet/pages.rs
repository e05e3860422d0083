//! The pages of an archive, which has no key and may be down.

use super::{asker, publish};
use crate::support::{Logbook, Postgres, Release, eventually_eq, get};

#[test]
#[ignore = "needs tests/run"]
fn no_link_needs_the_key_and_an_outage_is_called_that() {
    let mut postgres = Postgres::empty();
    publish(&Logbook::new(), &postgres, "eu", &Release::with_accident("shop", "app").secrets());
    let archive = asker(&postgres);
    let server = archive.serve("");
    let finding = server.page("/").link("app lost values");
    for path in
        [&finding, "/releases/shop/app/diff", "/releases/shop/app/diff?from=2&layer=computed"]
    {
        assert!(!server.page(path).html.contains("layer=manifest"), "{path}");
    }
    let mistyped = server.any_page("/changes?release=app&path=*.replicaCont");
    server.page(&mistyped.link("*.replicaCount")).says("2 changes");

    postgres.crash();
    for path in ["/", &finding, "/api/v1/findings"] {
        let reply = get(&server.url(path)).unwrap();
        let says_why = reply.body.contains("PostgreSQL does not answer: Connection refused");
        assert!(reply.status == 503 && says_why, "{reply:?}");
    }
    postgres.start_again(&[]);
    eventually_eq(200, || server.any_page("/").status);
}
