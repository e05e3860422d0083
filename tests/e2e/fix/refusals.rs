//! What it cannot do, it says before it has changed anything.

use serde_json::json;

use super::assert_says;
use crate::recovery::app::{App, HOTFIX, INSTALL, text, with_each_helm};
use crate::recovery::charts::cluster_with_charts;
use crate::recovery::source::Source;
use crate::support::{HelmVersion, Server, eventually};

#[test]
#[ignore = "needs tests/run"]
fn it_needs_leave_and_rights_and_a_helm_that_is_not_at_work() {
    with_each_helm(|mut app| {
        app.helm.run(INSTALL);
        app.helm.run(HOTFIX);
        let broken = app.live();
        assert_says(&app.fix("--dry-run").exits(0), &["Roll back to revision 1"]);
        assert_says(&app.fix("").exits(2), &["--yes"]);

        app.kubectl("create serviceaccount dev");
        app.kubectl("create role dev --verb * --resource secrets,configmaps");
        app.kubectl("create role look --verb get --resource deployments");
        for role in ["dev", "look"] {
            let account = format!("--serviceaccount {}:dev", app.helm.namespace);
            app.kubectl(&format!("create rolebinding {role} --role {role} {account}"));
        }
        let dev = app.cluster.kubeconfig_of_service_account(&app.helm.namespace, "dev");
        app.shell.export("KUBECONFIG", dev);
        eventually("the roles apply", || {
            app.fix("--yes").exits(2).stderr.contains("Deployment/app cannot be put").then_some(())
        });
        assert_eq!((app.live(), json!(app.descriptions_after(2))), (broken, json!([])));

        app.shell.export("KUBECONFIG", app.cluster.kubeconfig());
        let mut waiting = app.helm.command(format!("{HOTFIX} --wait --timeout 10m"));
        let _helm = Server::start(&mut waiting, &app.cluster.path("helm.log"));
        eventually("the upgrade is pending", || app.descriptions_after(2).pop());
        assert_says(&app.fix("--yes").exits(2), &["in progress", "revision 3"]);
        assert_eq!(app.descriptions_after(2).len(), 1);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn it_does_not_act_on_another_cluster_whose_context_has_the_same_name() {
    let clusters = [cluster_with_charts(), cluster_with_charts()];
    let [paged, other] = clusters.each_ref().map(|cluster| {
        Source::first().check_out(cluster);
        let app = App::new(cluster, HelmVersion::V4, "shop");
        app.helm.run(INSTALL);
        app.helm.run(HOTFIX);
        app
    });
    let page = &paged.pages()[0];
    assert_says(&other.paste(text(&page["advice"])).exits(2), &["finding's cluster"]);
    assert_says(&other.fix(&format!("--yes {}", paged.db())).exits(2), &["finding's cluster"]);
    assert_eq!(json!(other.descriptions_after(2)), json!([]));
}
