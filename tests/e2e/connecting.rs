//! Kubeconfigs that kubectl accepts, and Helm's own settings for reaching a cluster.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::mpsc;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::{
    Cluster, HelmVersion, Logbook, Outcome, Release, Shell, User, column, free_address, repository,
};

fn cluster() -> Cluster {
    let cluster = Cluster::empty();
    cluster.create(&Release::with_accident("default", "app").secrets());
    cluster
}

fn kubeconfig_of(cluster: &Cluster, user: User) -> Value {
    serde_json::from_slice(&fs::read(cluster.kubeconfig_of(user)).unwrap()).unwrap()
}

fn token_of(cluster: &Cluster, user: User) -> String {
    kubeconfig_of(cluster, user)["users"][0]["user"]["token"].as_str().unwrap().into()
}

/// The admin's kubeconfig, after `edit` has had its cluster and its user.
fn edited(cluster: &Cluster, edit: impl FnOnce(&mut Value, &mut Value)) -> PathBuf {
    let mut config = kubeconfig_of(cluster, User::Admin);
    let mut user = config["users"][0]["user"].take();
    edit(&mut config["clusters"][0]["cluster"], &mut user);
    config["users"][0]["user"] = user;
    cluster.write("edited.kubeconfig", config.to_string())
}

fn scan(kubeconfig: impl AsRef<std::ffi::OsStr>) -> Outcome {
    Logbook::new().env("KUBECONFIG", kubeconfig).run("scan -o json")
}

/// The cluster under whose name the scan found the accident.
#[track_caller]
fn found_in(scan: Outcome) -> Value {
    column(&scan.exits(1).json(), "cluster")[0].take()
}

/// A SOCKS 5 proxy that leads only to `target`, and reports each connection.
fn socks_proxy(target: SocketAddr) -> (SocketAddr, mpsc::Receiver<()>) {
    let listener = TcpListener::bind(free_address()).unwrap();
    let (address, (report, connections)) = (listener.local_addr().unwrap(), mpsc::channel());
    let relay = move |mut client: TcpStream| -> io::Result<()> {
        // A greeting that offers one method, and then a request for an IPv4 address.
        client.read_exact(&mut [0; 3])?;
        client.write_all(&[5, 0])?;
        client.read_exact(&mut [0; 10])?;
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
        let server = TcpStream::connect(target)?;
        for (mut from, mut to) in [(client.try_clone()?, server.try_clone()?), (server, client)] {
            thread::spawn(move || io::copy(&mut from, &mut to));
        }
        Ok(())
    };
    thread::spawn(move || {
        for client in listener.incoming() {
            _ = report.send(());
            _ = client.and_then(relay);
        }
    });
    (address, connections)
}

#[test]
#[ignore = "needs tests/run"]
fn what_kubectl_accepts_works_or_is_refused_with_the_cause() {
    let cluster = cluster();

    for ending in ["", "\n", "\r\n"] {
        cluster.write("token", token_of(&cluster, User::Admin) + ending);
        let kubeconfig = edited(&cluster, |_, user| *user = json!({"tokenFile": "token"}));
        assert_eq!(found_in(scan(kubeconfig)), Cluster::NAME, "{ending:?}");
    }

    let blank = cluster.write("blank", r#"{"kind": "Config", "current-context": ""}"#);
    let list = [cluster.path("missing"), blank, cluster.kubeconfig()];
    assert_eq!(found_in(scan(std::env::join_paths(list).unwrap())), Cluster::NAME);
    assert!(scan(cluster.path("missing")).error().contains("missing"));

    let (proxy, connections) = socks_proxy(cluster.address);
    let through = |url: String| edited(&cluster, |server, _| server["proxy-url"] = url.into());
    assert_eq!(found_in(scan(through(format!("socks5://{proxy}")))), Cluster::NAME);
    assert!(connections.try_recv().is_ok());
    let error = scan(through(format!("socks5://me:hunter2@{proxy}"))).error();
    assert!(error.contains("needs a password") && !error.contains("hunter2"), "{error}");

    let certificate = repository("tests/e2e/version-1.crt");
    let old = json!({"client-certificate": certificate, "client-key": "apiserver.key"});
    let error = scan(edited(&cluster, |_, user| *user = old)).error();
    assert!(error.contains("X.509 version 1") && error.contains("use a token"), "{error}");
}

#[test]
#[ignore = "needs tests/run"]
fn an_exec_plugin_runs_again_after_a_refusal_and_its_output_reaches_no_message() {
    const API: &str = "client.authentication.k8s.io/v1";
    let cluster = cluster();
    let issue = |token: &str| {
        let credential =
            json!({"apiVersion": API, "kind": "ExecCredential", "status": {"token": token}});
        cluster.write("credential", credential.to_string())
    };
    let plugin = |script: &str| {
        let args = json!(["-c", script, cluster.path("credential")]);
        let exec = json!({"apiVersion": API, "command": "/bin/sh", "args": args, "interactiveMode": "Never"});
        edited(&cluster, |_, user| *user = json!({"exec": exec}))
    };

    issue("hunter2");
    for script in [r#"/bin/cat "$0"; exit 1"#, r#"/bin/cat "$0"; echo ']'"#] {
        let error = scan(plugin(script)).error();
        assert!(error.contains("exec plugin") && !error.contains("hunter2"), "{error}");
    }

    let logbook = Logbook::new().env("KUBECONFIG", plugin(r#"/bin/cat "$0""#));
    let daemon = logbook.start("serve");
    crate::support::eventually("the token is refused", || {
        daemon.log().contains("does not accept the credentials").then_some(())
    });
    issue(&token_of(&cluster, User::Admin));
    assert_eq!(daemon.ready().metrics().sum("release_info", &[]), 1.0);
}

#[test]
#[ignore = "needs tests/run"]
fn the_plugin_reaches_the_cluster_that_helm_was_told_to() {
    let cluster = cluster();
    let (address, authority) = (cluster.address.to_string(), cluster.path("apiserver.crt"));
    let server = format!("--kube-apiserver https://{address}");
    let trust = format!("--kube-ca-file {}", authority.display());
    let token = format!("--kube-token {}", token_of(&cluster, User::Admin));
    let elsewhere = format!("https://{}", free_address());
    let elsewhere = edited(&cluster, |server, _| server["server"] = elsewhere.into());

    for version in HelmVersion::BOTH {
        let shell = Shell::new(&cluster, version);
        shell
            .run(&format!("helm plugin install {}", repository("deploy/plugin").display()))
            .success();
        let scan = |before: &str, flags: &str| {
            shell.run(&format!("{before} helm {flags} logbook scan --db $(mktemp -d)/db -o json"))
        };
        let other_context = format!("KUBECONFIG={}", elsewhere.display());
        assert_eq!(found_in(scan(&other_context, &server)), *address);

        let bare = |flags: String| scan("KUBECONFIG=", &format!("{server} {token} {flags}"));
        assert_eq!(found_in(bare(trust.clone())), *address);
        assert_eq!(found_in(bare("--kube-insecure-skip-tls-verify=true".into())), *address);
        assert!(bare(String::new()).error().contains("certificate"));
        let error = bare(format!("{trust} --kube-tls-server-name other")).error();
        assert!(error.contains("other"), "{error}");

        let guest = format!("--kube-token {}", token_of(&cluster, User::Guest));
        assert!(scan("", &guest).error().contains(r#"User "guest""#));
        assert!(scan("", "--kube-as-user ada").error().contains(r#"User "ada""#));
        let as_master =
            scan("", "--kube-as-user ada --kube-as-group a --kube-as-group system:masters");
        assert_eq!(found_in(as_master), Cluster::NAME);
    }
}

#[test]
#[ignore = "needs tests/run"]
fn a_cluster_that_is_on_record_is_not_recorded_again_under_another_name() {
    let cluster = Cluster::empty();
    cluster.create(&Release::with_accident("default", "app").secrets());
    let logbook = Logbook::on(&cluster);
    logbook.run("scan --cluster prod").exits(1);

    let advice = "Go on with --cluster prod.";
    assert!(logbook.run("scan --cluster production").error().contains(advice));
    let mut daemon = logbook.start("serve --cluster production");
    assert_eq!(daemon.wait_for_exit().code(), Some(2));
    assert!(daemon.log().contains(advice), "{}", daemon.log());

    let daemon = logbook.serve("--cluster prod");
    let clusters = crate::support::get(&daemon.url("/api/v1/clusters")).unwrap().json();
    assert_eq!(column(&clusters, "name"), json!(["prod"]));
}

#[test]
#[ignore = "needs tests/run"]
fn the_plugin_scans_every_namespace_that_its_user_may_unless_one_is_named() {
    let cluster = Cluster::empty();
    cluster.namespace("shop");
    for namespace in ["default", "shop"] {
        cluster.create(&Release::with_accident(namespace, "app").secrets());
    }
    cluster.kubectl("create role reader --verb list,watch --resource secrets,configmaps").success();
    cluster.kubectl("create rolebinding reader --role reader --user ada").success();
    for version in HelmVersion::BOTH {
        let shell = Shell::new(&cluster, version);
        let plugin = repository("deploy/plugin");
        shell.run(&format!("helm plugin install {}", plugin.display())).success();
        let scan = |flags: &str| {
            let outcome =
                shell.run(&format!("helm logbook scan --db $(mktemp -d)/db -o json {flags}"));
            column(&outcome.json(), "namespace").as_array().unwrap().clone()
        };
        assert_eq!(scan("").len(), 2);
        assert_eq!(scan("-n shop"), ["shop"]);
        assert_eq!(scan("--kube-as-user ada"), ["default"]);
    }
}
