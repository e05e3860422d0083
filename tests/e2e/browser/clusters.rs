//! The pages of one daemon that watches two clusters.

use super::Browser;
use crate::support::{Cluster, HelmVersion, Logbook, eventually, eventually_eq, joint_kubeconfig};

#[test]
#[ignore = "needs tests/run"]
fn each_row_names_its_cluster_and_a_notice_names_the_one_that_stops_answering() {
    let (east, mut west) = (Cluster::empty().with_chart(), Cluster::empty().with_chart());
    let logbook = Logbook::new().env("KUBECONFIG", "kubeconfig");
    logbook.write("kubeconfig", joint_kubeconfig(&[("east", &east), ("west", &west)]));
    let daemon = logbook.serve("--context east --context west");
    for cluster in [&east, &west] {
        let helm = cluster.helm(HelmVersion::V4, "shop");
        helm.run("install app chart -f prod.yaml");
        helm.run("upgrade app chart --set image.tag=1.4.1");
    }
    let places = |path| {
        let mut places = daemon.page(path).texts(r#"<span class="where faint">(.*?)</span>"#);
        places.sort();
        places.join(", ")
    };
    eventually_eq("in east / shop, in west / shop".to_owned(), || places("/findings"));

    let browser = Browser::start();
    browser.open(&daemon.url("/releases/shop/app"));
    browser.click(".offers a[href$=west]");
    browser.shows(".crumbs", "west / shop");
    browser.click("a.finding");
    browser.shows("#fix", "--context west");
    browser.enter("[name=reason]", "the west is idle");
    browser.shows("#state", "acknowledged");
    assert_eq!(places("/findings"), "in east / shop");

    let notices = |path| daemon.page(path).texts(r#"<p class="notice" role="status">(.*?)</p>"#);
    eventually_eq(Vec::<String>::new(), || notices("/"));
    west.stop_api_server();
    let notice = eventually("a notice is shown", || notices("/").pop());
    assert!(notice.contains("cluster west") && notice.contains("last in sync at 20"), "{notice}");
    assert_eq!(notices("/findings"), [notice]);
    assert_eq!(notices("/releases/shop/app?cluster=east"), [""; 0]);

    west.start_api_server();
    eventually_eq(Vec::<String>::new(), || notices("/"));
}
