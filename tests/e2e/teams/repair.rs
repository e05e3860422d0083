//! What each verb allows.

use rstest::rstest;
use serde_json::json;

use super::{PASSWORD, finding_in, serve, two_teams, with_password};
use crate::support::{Cluster, HelmVersion, Session, Shell, eventually, eventually_eq, rows};

#[rstest]
#[ignore = "needs tests/run"]
fn a_team_repairs_a_pruned_release_with_no_right_outside_its_namespace(
    #[values(HelmVersion::V3, HelmVersion::V4)] version: HelmVersion,
) {
    let cluster = Cluster::empty().with_chart();
    let helm = cluster.helm(version, "shop");
    let dev = cluster.account("shop", "dev", &["get", "reveal"]);
    let resources = "secrets,configmaps,services,deployments.apps";
    cluster
        .kubectl(format!("create role deploy -n shop --verb * --resource {resources}"))
        .success();
    cluster
        .kubectl("create rolebinding deploy -n shop --role deploy --serviceaccount shop:dev")
        .success();
    let (logbook, daemon) = serve(&cluster);

    cluster.write("prod.yaml", with_password(PASSWORD).to_string());
    helm.run("install app chart -f prod.yaml");
    for tag in ["1.4.1", "1.4.2"] {
        helm.run(format!("upgrade app chart --set image.tag={tag} --history-max 2"));
    }
    let laptop = dev.laptop(&daemon);
    let finding = eventually("the target is known to be pruned", || {
        let history = laptop.json("history app");
        (history[0]["in_cluster"] == false && history[2]["status"] == "deployed").then_some(())?;
        Some(laptop.json("findings")[0].clone())
    });
    let advice = finding["advice"].as_str().unwrap();
    let page = dev.get(&daemon.url(&format!("/findings/{}", finding["id"].as_str().unwrap())));
    assert!(page.body.contains("--kubeconfig-token") && !page.body.contains(PASSWORD));

    let reader = cluster.account("shop", "reader", &["get"]);
    let told = reader.laptop(&daemon).run("findings").success();
    assert!(told.contains("takes the verb `reveal`") && !told.contains("logbook fix"), "{told}");

    let mut shell = Shell::new(&cluster, version);
    shell.export("KUBECONFIG", &dev.kubeconfig);
    shell.export("CHART", cluster.path("chart"));
    shell.run(&format!("{advice} --keep-upgrade --dry-run")).success();
    shell.run(advice).success();
    assert_eq!(helm.values("app"), with_password(PASSWORD));
    eventually_eq(json!([]), || logbook.json("findings --state open"));
}

#[test]
#[ignore = "needs tests/run"]
fn each_verb_allows_its_own_acts_and_each_act_has_a_name() {
    let cluster = two_teams();
    let [reader, on_call, owner] = [
        cluster.account("shop", "reader", &["get"]),
        cluster.account("shop", "on-call", &["get", "acknowledge"]),
        cluster.account("shop", "owner", &["get", "reveal"]),
    ];
    let (logbook, daemon) = serve(&cluster);
    let id = finding_in(&logbook, "shop");
    let acknowledge = ["ack", &id, "--reason", "scaled down"];

    for reveal in
        ["values app --revision 1", "recover-values app", "export-secret app --revision 1"]
    {
        let reveal = format!("{reveal} --reveal");
        let refusal = on_call.laptop(&daemon).run(reveal.as_str()).error();
        assert!(refusal.contains("may not reveal in namespace shop"), "{refusal}");
        let revealed = owner.laptop(&daemon).run(reveal.as_str()).success();
        assert!(revealed.contains(PASSWORD) || revealed.contains("helm.sh/release.v1"));
        let refusal = owner.laptop(&daemon).run(format!("{reveal} -n vault")).error();
        assert!(refusal.starts_with("error: no "), "{refusal}");
    }
    for account in [&reader, &owner] {
        assert!(account.laptop(&daemon).run(acknowledge).error().contains("may not acknowledge"));
    }
    let acknowledged = on_call.laptop(&daemon).json(acknowledge);
    assert_eq!(acknowledged["acknowledgement"]["user"], on_call.user);

    let count = ["query", "SELECT count(*) AS n FROM revisions"];
    owner.laptop(&daemon).run(count).error();
    assert_eq!(cluster.admin().laptop(&daemon).json(count)[0]["n"], 4);

    let events = reader.laptop(&daemon).json("events");
    let acts_of = |user: &str| rows(&events).iter().filter(|event| event["actor"] == user).count();
    assert_eq!([&reader, &on_call, &owner].map(|account| acts_of(&account.user)), [0, 1, 3]);
    let log = daemon.log();
    assert!(log.contains(&owner.user) && !log.contains(PASSWORD) && !log.contains(&owner.token));
}

#[test]
#[ignore = "needs tests/run"]
fn a_page_says_why_a_value_is_masked_and_only_reveal_shows_a_whole_revision_or_diff() {
    let cluster = two_teams();
    let accounts = [("reader", &["get"][..]), ("owner", &["get", "reveal"])];
    let accounts = accounts.map(|(name, verbs)| cluster.account("shop", name, verbs));
    let (logbook, daemon) = serve(&cluster);
    let finding = daemon.url(&format!("/findings/{}", finding_in(&logbook, "shop")));
    let page = |name: &str| daemon.url(&format!("/releases/shop/app/{name}"));

    for (account, may_reveal) in accounts.iter().zip([false, true]) {
        let session = Session::open(&daemon, &account.token);
        let values = session.get(&page("values?revision=1")).body;
        assert!(values.contains("is that of a credential") && !values.contains(PASSWORD));
        assert_eq!(values.contains("Reveal all values"), may_reveal);
        for url in [&finding, &page("diff")] {
            assert_eq!(session.get(url).body.contains("Reveal the diff"), may_reveal, "{url}");
        }
        let diff = |layer| vec![("from", "1"), ("revision", "2"), ("diff", layer)];
        for form in [vec![("revision", "1")], diff("computed"), diff("manifest")] {
            let reply = session.post(&page("reveal"), &form);
            assert_eq!(reply.status, if may_reveal { 200 } else { 403 }, "{form:?}");
            assert_eq!(reply.body.contains(PASSWORD), may_reveal, "{form:?}");
        }
    }
    let reveals = "SELECT reason FROM events WHERE kind = 'reveal'";
    assert_eq!(rows(&logbook.json(["query", reveals])).len(), 3);
}

#[test]
#[ignore = "needs tests/run"]
fn a_finding_offers_only_what_its_reader_may_do() {
    let cluster = two_teams();
    let accounts = [("reader", &["get"][..]), ("owner", &["get", "acknowledge", "reveal"])];
    let accounts = accounts.map(|(name, verbs)| cluster.account("shop", name, verbs));
    let (logbook, daemon) = serve(&cluster);
    let id = finding_in(&logbook, "shop");
    let finding = daemon.url(&format!("/findings/{id}"));
    let offered = |words: &str| accounts.each_ref().map(|it| it.get(&finding).body.contains(words));

    assert_eq!(offered("helm rollback app 1"), [true, true]);
    assert_eq!(offered(r#"id="acknowledge""#), [false, true]);

    logbook.run(["ack", &id, "--reason", "meant"]).success();
    assert_eq!(offered("Take back"), [false, true]);
}
