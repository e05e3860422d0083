//! From the link in a notification to the end of the alert.

use serde_json::json;

use super::monitoring::{Monitoring, ON_CALL_FOR, Scrape};
use crate::browser::Browser;
use crate::support::{Cluster, HelmVersion, Logbook, column};

#[test]
#[ignore = "needs tests/run"]
fn the_link_in_a_notification_leads_through_signing_in_to_the_fix_and_the_form_that_ends_it() {
    const TOKEN: &str = "5f1d0c7be3a94c2e8d6b";
    let cluster = Cluster::empty().with_chart();
    let helm = cluster.helm(HelmVersion::V4, ON_CALL_FOR);
    helm.run("install app chart -f prod.yaml");
    let logbook = Logbook::on(&cluster);
    logbook.write("token", TOKEN);
    let daemon = logbook.serve("--token-file token");
    let monitoring = Monitoring::start(&daemon, Scrape::AsTheChartAsks);

    helm.run("upgrade app chart --set image.tag=1.4.1");
    let notification = monitoring.notified(1).remove(0);
    let browser = Browser::start();
    browser.open(notification["annotations"]["link"].as_str().unwrap());
    browser.enter("[name=token]", TOKEN);
    browser.shows("h1", "app lost values");
    browser.shows("#lost", "replicaCount");
    browser.shows("#effect", "replicas 6 to 2");
    browser.shows("#fix", "helm-logbook fix app -n shop");

    browser.enter("[name=reason]", "scaled down for the night");
    assert_eq!(column(&monitoring.notified(2).into(), "status"), json!(["firing", "resolved"]));
}
