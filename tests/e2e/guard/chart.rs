//! The chart's certificate. All happens in the release's own namespace, so the API server never
//! calls the Service.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::chart::rendered;
use crate::support::{Cluster, HelmVersion, Logbook, program, repository, rows, run};

#[test]
#[ignore = "needs tests/run"]
fn the_daemon_is_told_the_port_and_the_namespaces_that_the_webhook_has() {
    for (values, port) in [("", 10250), (",guard.port=null", 10250), (",guard.port=9443", 9443)] {
        let values = format!("guard.enabled=true,guard.exemptNamespaces[0]=kube-system{values}");
        let container =
            &rendered("deployment", &values)["spec"]["template"]["spec"]["containers"][0];
        let guard = rows(&container["ports"]).iter().find(|port| port["name"] == "guard").unwrap();
        assert_eq!(guard["containerPort"], port);
        for flag in [&format!("--guard-listen=0.0.0.0:{port}"), "--guard-exempt=ops,kube-system"] {
            assert!(rows(&container["args"]).contains(&flag.into()), "{container}");
        }
    }
}

#[test]
#[ignore = "needs tests/run"]
fn the_chart_makes_a_certificate_that_fits_its_webhook_and_outlasts_an_upgrade() {
    let cluster = Cluster::empty();
    let (logbook, chart) = (Logbook::on(&cluster), repository("deploy/chart"));
    let deploy = |version| {
        let flags = "--set guard.enabled=true,networkPolicy.enabled=true";
        cluster
            .helm(version, "ops")
            .validating()
            .run(format!("upgrade --install logbook '{}' {flags}", chart.display()));
        let secret = cluster.kubectl("get secret logbook-guard-tls -n ops -o json").json();
        let webhook =
            cluster.kubectl("get validatingwebhookconfiguration logbook.ops -o json").json();
        (secret["data"].clone(), webhook["webhooks"][0]["clientConfig"].clone())
    };
    let (secret, client) = deploy(HelmVersion::V3);
    assert_eq!(deploy(HelmVersion::V4), (secret.clone(), client.clone()));

    for (name, data) in [
        ("ca.crt", &client["caBundle"]),
        ("tls.crt", &secret["tls.crt"]),
        ("tls.key", &secret["tls.key"]),
    ] {
        logbook.write(name, BASE64_STANDARD.decode(data.as_str().unwrap()).unwrap());
    }
    let service = client["service"]["name"].as_str().unwrap();
    let service = cluster
        .kubectl(["get", "service", service, "-n", "ops", "-o", "jsonpath={.metadata.name}"])
        .success();
    let verify = format!(
        "verify -CAfile ca.crt -purpose sslserver -verify_hostname {service}.ops.svc tls.crt"
    );
    run(program("openssl").args(verify.split(' ')).current_dir(logbook.path(""))).success();
    logbook
        .serve("--guard warn --guard-listen 127.0.0.1:0 --guard-cert tls.crt --guard-key tls.key");
}
