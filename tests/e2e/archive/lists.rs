//! Lists that take many pages, in either format, and lists that break off.

use std::ops::Range;

use rstest::rstest;
use serde_json::Value;

use super::history;
use super::proxy::{Mode, Proxy};
use crate::support::{Cluster, Database, Logbook, Release, eventually, production};

/// The Secret of a release `app-N` for each of `numbers`.
fn installations(namespace: &str, numbers: Range<u32>) -> Vec<Value> {
    let install =
        |number| Release::new(namespace, &format!("app-{number}")).deploy(production()).secret();
    numbers.map(install).collect()
}

fn recorded(logbook: &Logbook) -> usize {
    Database::read(&logbook.db()).count("revisions")
}

/// How many requests for Secrets there were, of each kind.
#[derive(Debug, Default)]
struct Requests {
    first_pages: usize,
    later_pages: usize,
    by_name: usize,
}

impl Requests {
    fn of(proxy: &Proxy) -> Self {
        let mut requests = Self::default();
        for line in proxy.requests().iter().filter(|line| line.contains("/secrets?")) {
            if line.contains("metadata.name%3Dsh.helm") {
                requests.by_name += 1;
            } else if line.contains("continue=") {
                requests.later_pages += 1;
            } else if !line.contains("metadata.name") && !line.contains("watch=true") {
                requests.first_pages += 1;
            }
        }
        requests
    }
}

/// A proxy through which lists come in `format`.
fn proxy_for(cluster: &Cluster, format: &str) -> Proxy {
    let proxy = Proxy::start(cluster);
    if format == "json" {
        proxy.hide_protobuf();
    }
    proxy
}

#[rstest]
#[ignore = "needs tests/run"]
fn a_list_of_many_pages_is_read_whole(#[values("protobuf", "json")] format: &str) {
    let cluster = Cluster::empty();
    let namespace = format!("paged-{format}");
    cluster.namespace(&namespace);
    cluster.create(&installations(&namespace, 0..60));

    let proxy = proxy_for(&cluster, format);
    let logbook = proxy.logbook();
    logbook.run(format!("scan -n {namespace}")).success();
    assert_eq!(recorded(&logbook), 60);
    assert!(Requests::of(&proxy).later_pages >= 2);
    assert_eq!(proxy.responses().contains("vnd.kubernetes.protobuf"), format == "protobuf");
}

#[test]
#[ignore = "needs tests/run"]
fn a_few_changes_are_fetched_by_name_and_more_than_500_by_a_new_list() {
    let cluster = Cluster::empty();
    let proxy = Proxy::start(&cluster);
    let logbook = proxy.logbook();
    cluster.namespace("changed");
    cluster.create(&installations("changed", 0..2));
    logbook.run("scan -n changed").success();

    cluster.create(&installations("changed", 2..503));
    cluster.kubectl("delete secret -n changed sh.helm.release.v1.app-0.v1").success();
    logbook.run("scan -n changed").success();
    assert_eq!(recorded(&logbook), 503);
    assert_eq!(Requests::of(&proxy).by_name, 0);
    assert_eq!(history(&logbook, "app-0"), ["1 uninstalled deleted"]);
    assert_eq!(history(&logbook, "app-1"), ["1 deployed"]);

    cluster.create(&installations("changed", 503..506));
    logbook.run("scan -n changed").success();
    assert_eq!(recorded(&logbook), 506);
    assert_eq!(Requests::of(&proxy).by_name, 3);
}

#[rstest]
#[ignore = "needs tests/run"]
fn a_list_goes_on_in_smaller_pages_when_large_ones_break_off(
    #[values("protobuf", "json")] format: &str,
) {
    let cluster = Cluster::empty();
    let namespace = format!("cut-{format}");
    let secrets = installations(&namespace, 0..150);
    cluster.namespace(&namespace);
    cluster.create(&secrets);

    let proxy = proxy_for(&cluster, format);
    proxy.set(Mode::CutAfter(30 * secrets[0].to_string().len()));
    let logbook = proxy.logbook();
    logbook.run(format!("scan -n {namespace}")).success();
    assert_eq!(recorded(&logbook), 150);
    assert_eq!(Requests::of(&proxy).first_pages, 1);
}

#[test]
#[ignore = "needs tests/run"]
fn a_list_goes_on_after_an_outage_in_which_its_token_expired() {
    let mut cluster = Cluster::empty();
    cluster.namespace("shop");
    cluster.create(&installations("shop", 10..70));
    let proxy = Proxy::start(&cluster);
    proxy.set(Mode::RefuseLaterPages);
    let logbook = proxy.logbook();
    let daemon = logbook.start("serve");
    eventually("the second page is refused", || proxy.refusals().pop());

    // This one sorts before all that the first page had.
    cluster.create(&installations("shop", 0..1));
    cluster.forget_changes();
    proxy.set(Mode::Forward);

    let _daemon = daemon.ready();
    assert!(proxy.responses().contains("410 Gone"));
    eventually("all are on record", || (recorded(&logbook) == 61).then_some(()));
    // The rest came in the first list. The next one had only the newcomer to fetch.
    assert_eq!(Requests::of(&proxy).by_name, 1);
}
