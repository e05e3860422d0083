//! Tokens that the cluster vouches for, and what happens when it no longer does.

use std::fs;
use std::thread;

use serde_json::{Value, json};

use super::{serve, two_teams};
use crate::support::{
    Cluster, Logbook, Session, column, eventually_eq, joint_kubeconfig, rows, send,
};

fn reviews_of_tokens(cluster: &Cluster) -> f64 {
    let metrics = cluster.kubectl("get --raw /metrics").success();
    let counts = metrics.lines().filter(|line| {
        line.starts_with("apiserver_request_total") && line.contains(r#"resource="tokenreviews""#)
    });
    counts.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
}

#[test]
#[ignore = "needs tests/run"]
fn the_token_of_a_kubeconfig_or_its_plugin_is_sent_only_on_request() {
    let cluster = two_teams();
    let dev = cluster.account("shop", "dev", &["get"]);
    let (_logbook, daemon) = serve(&cluster);
    let laptop = Logbook::new().env("HELM_LOGBOOK_SERVER", daemon.url(""));
    let mut config: Value = serde_json::from_slice(&fs::read(&dev.kubeconfig).unwrap()).unwrap();
    let version = "client.authentication.k8s.io/v1";
    let status = json!({"token": dev.token, "expirationTimestamp": "2099-01-01T00:00:00Z"});
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": status});
    laptop.write("credential.json", credential.to_string());
    let mut with_plugin = |script: &str, flags: &str| {
        let exec = json!({"apiVersion": version, "command": "/bin/sh", "args": ["-c", script], "interactiveMode": "Never"});
        config["users"][0]["user"] = json!({"exec": exec});
        laptop.write("kubeconfig", config.to_string());
        laptop.run(format!("releases -o json --kubeconfig kubeconfig {flags}"))
    };

    let print = "/bin/cat credential.json";
    assert!(with_plugin(print, "").error().contains("needs a token"));
    assert_eq!(
        column(&with_plugin(print, "--kubeconfig-token").json(), "namespace"),
        json!(["shop"])
    );
    let failure = with_plugin(&format!("{print}; exit 3"), "--kubeconfig-token").error();
    assert!(failure.contains("exec plugin") && !failure.contains(&dev.token), "{failure}");

    let url = daemon.url("/api/v1/releases");
    let forwarded = send(|client| client.get(url).header("x-forwarded-access-token", &dev.token));
    assert_eq!(column(&forwarded.unwrap().json(), "namespace"), json!(["shop"]));
}

#[test]
#[ignore = "needs tests/run"]
fn a_session_ends_with_its_token_a_right_with_its_binding_and_both_with_the_api_server() {
    let mut cluster = two_teams();
    let [leaver, mover] = ["leaver", "mover"].map(|name| cluster.account("shop", name, &["get"]));
    let (_logbook, daemon) = serve(&cluster);
    let url = daemon.url("/api/v1/releases");
    let session = Session::open(&daemon, &leaver.token);
    assert_eq!(rows(&session.get(&url).json()).len(), 1);
    assert_eq!(rows(&mover.get(&url).json()).len(), 1);

    cluster.kubectl("delete serviceaccount leaver -n shop").success();
    cluster.kubectl("delete rolebinding logbook-mover -n shop").success();
    eventually_eq(401, || session.get(&url).status);
    eventually_eq(json!([]), || mover.get(&url).json());
    assert!(mover.get(&daemon.url("/")).body.contains("You may see no namespace"));

    // An empty answer would read as an all-clear.
    let admin = Session::open(&daemon, &cluster.admin().token);
    cluster.stop_api_server();
    eventually_eq(503, || admin.get(&url).status);
    cluster.start_api_server();
    eventually_eq(200, || admin.get(&url).status);
}

#[test]
#[ignore = "needs tests/run"]
fn wrong_tokens_neither_flood_the_api_server_nor_keep_out_a_known_one() {
    const ATTEMPTS: usize = 120;
    let cluster = two_teams();
    let earlier_reviews = reviews_of_tokens(&cluster);
    let dev = cluster.account("shop", "dev", &["get"]);
    let (_logbook, daemon) = serve(&cluster);
    let url = &daemon.url("/api/v1/releases");
    assert_eq!(dev.get(url).status, 200);

    let statuses: Vec<_> = thread::scope(|scope| {
        let attempt =
            |number| send(|client| client.get(url).bearer_auth(format!("wrong-{number}")));
        let attempts: Vec<_> =
            (0..ATTEMPTS).map(|number| scope.spawn(move || attempt(number))).collect();
        assert_eq!(dev.get(url).status, 200);
        attempts.into_iter().map(|attempt| attempt.join().unwrap().unwrap().status).collect()
    });
    let count = |status| statuses.iter().filter(|&&other| other == status).count();
    assert_eq!(count(401) + count(429), ATTEMPTS);
    assert!(count(429) > 0);
    assert!(reviews_of_tokens(&cluster) - earlier_reviews <= count(401) as f64 + 2.0);
}

#[test]
#[ignore = "needs tests/run"]
fn an_account_of_one_cluster_is_nobody_in_another() {
    let (first, second) = (two_teams(), two_teams());
    let [dev, _namesake] =
        [&first, &second].map(|cluster| cluster.account("shop", "dev", &["get"]));
    let logbook = Logbook::new();
    logbook.write("kubeconfig", joint_kubeconfig(&[("first", &first), ("second", &second)]));
    let logbook = logbook.env("KUBECONFIG", "kubeconfig");
    let daemon = logbook.serve("--auth kubernetes --context first,second");
    eventually_eq(4, || rows(&logbook.json("releases")).len());
    assert_eq!(column(&dev.laptop(&daemon).json("releases"), "cluster"), json!(["first"]));
    let selector = "context=second&release=app";
    for question in ["findings", "values"] {
        let answer = dev.get(&daemon.url(&format!("/api/v1/{question}?{selector}")));
        assert!(answer.status >= 400 && answer.body.contains("second"), "{}", answer.body);
    }
}
