//! What is forbidden reads as what does not exist.
//!
//! Every route and page that the daemon lists is asked before and after another team's namespace
//! comes into being, with that team's names and ids in every field. No answer may change.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use serde_json::{Value, json};

use super::{accident, serve};
use crate::support::{
    Account, Cluster, Daemon, Logbook, Reply, eventually_eq, form, production, rows, send,
};

type Probe = BTreeMap<&'static str, String>;

/// Values for the fields that routes have.
fn probes(own: &Value, foreign: &Value) -> Vec<Probe> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let (id, revision) = (text(&foreign["id"]), text(&foreign["baseline_id"]));
    let (own_id, sql) = (text(&own["id"]), "SELECT namespace FROM revisions");
    let app = [("namespace", "shop"), ("release", "app")];
    let about_app = |more: &[(&'static str, &str)]| probe(&[&app[..], more].concat());
    vec![
        probe(&[]),
        probe(&[("since", "2020-01-01T00:00:00Z"), ("sql", sql), ("name", "icon.svg")]),
        probe(&[("release", "app"), ("revision", "1")]),
        probe(&[("release", "ledger"), ("revision", "1"), ("q", "ledger")]),
        probe(&[("namespace", "vault"), ("release", "ledger"), ("revision", "1"), ("id", &id)]),
        probe(&[("namespace", "vault"), ("release", "app"), ("path", "replicaCount")]),
        probe(&[("namespace", "vaul"), ("release", "ledge")]),
        probe(&[("namespace", "shop"), ("release", "ledger")]),
        probe(&[("cluster", "tes"), ("path", "replicaCount"), ("state", "acknowledged")]),
        about_app(&[("id", &own_id), ("revision", "1"), ("path", "replicaCount")]),
        about_app(&[("revision", "2"), ("dry_run", &dry_run("shop", "app"))]),
        probe(&[("namespace", "vault"), ("release", "app"), ("dry_run", &dry_run("vault", "app"))]),
        about_app(&[("from_namespace", "vault"), ("finding", &id)]),
        about_app(&[("from_namespace", "vault"), ("from_release", "ledger")]),
        about_app(&[("revision", &revision), ("from", &revision), ("to", "2")]),
    ]
}

/// Of the upgrade after an [`accident`].
fn dry_run(namespace: &str, name: &str) -> String {
    let mut release = accident(namespace, name);
    release.deploy(production()).status("pending-upgrade");
    let data = release.secrets()[2]["data"]["release"].take();
    String::from_utf8(BASE64_STANDARD.decode(data.as_str().unwrap()).unwrap()).unwrap()
}

fn probe(fields: &[(&'static str, &str)]) -> Probe {
    let mut probe: Probe = fields.iter().map(|&(name, value)| (name, value.into())).collect();
    probe.insert("reason", "it was meant".into());
    probe
}

/// The answers by route, and then by request.
fn walk(
    daemon: &Daemon,
    who: &Account,
    probes: &[Probe],
) -> BTreeMap<String, Vec<(String, Reply)>> {
    let document = who.get(&daemon.url("/api/v1/openapi.json")).json();
    let mut answers = BTreeMap::<_, Vec<_>>::new();
    for probe in probes {
        for (route, operation) in document["paths"].as_object().unwrap() {
            let mut fields = probe.clone();
            fields.retain(|name, _| takes(&document, operation, name));
            let reply = send(|client| {
                let request = match operation.get("get") {
                    Some(_) => client.get(daemon.url(route)).query(&fields),
                    None => client.post(daemon.url(route)).json(&fields),
                };
                request.bearer_auth(&who.token)
            });
            answers
                .entry(route.clone())
                .or_default()
                .push((json!(fields).to_string(), reply.unwrap()));
        }
        for page in rows(&document["x-pages"]).iter().filter_map(Value::as_str) {
            let path = (probe.iter()).fold(page.to_owned(), |path, (name, value)| {
                path.replace(&format!("{{{name}}}"), value)
            });
            let fields: Vec<_> =
                probe.iter().map(|(name, value)| (*name, value.as_str())).collect();
            let url = daemon.url(&path);
            let get = send(|client| client.get(&url).query(&fields).bearer_auth(&who.token));
            let post = send(|client| form(client.post(&url), &fields).bearer_auth(&who.token));
            let replies = [get, post].map(|reply| (format!("{path} {fields:?}"), reply.unwrap()));
            answers.entry(page.into()).or_default().extend(replies);
        }
    }
    answers
}

/// Whether a part of the OpenAPI document names this field of a request.
fn takes(document: &Value, part: &Value, field: &str) -> bool {
    let within = |inner: &Value| takes(document, inner, field);
    match part {
        Value::Array(items) => items.iter().any(within),
        Value::Object(entries) => entries.iter().any(|(key, value)| match key.as_str() {
            "responses" => false,
            "name" => value == field,
            "properties" => value.get(field).is_some(),
            "$ref" => within(document.pointer(&value.as_str().unwrap()[1..]).unwrap()),
            _ => within(value),
        }),
        _ => false,
    }
}

#[test]
#[ignore = "needs tests/run"]
fn no_route_or_page_shows_a_trace_of_another_namespace() {
    let cluster = Cluster::empty();
    cluster.namespace("shop");
    cluster.create(&accident("shop", "app").secrets());
    let dev = cluster.account("shop", "dev", &["get"]);
    let (logbook, daemon) = serve(&cluster);

    // Ids depend on nothing but the records, so they can be known beforehand.
    let mut foreign = [accident("vault", "ledger"), accident("vault", "app")]
        .map(|release| release.secrets())
        .concat();
    let rehearsal = Logbook::new().env("HELM_LOGBOOK_CLUSTER", Cluster::NAME);
    rehearsal.scan(&foreign);
    let foreign_finding = rehearsal.json("findings ledger")[0].clone();
    let probes = probes(&logbook.json("findings")[0], &foreign_finding);
    let before = walk(&daemon, &dev, &probes);

    cluster.namespace("vault");
    // Its first revision is missing, which is a gap in the record.
    foreign.push(accident("vault", "pruned").secrets().remove(1));
    cluster.create(&foreign);
    eventually_eq(4, || rows(&logbook.json("releases")).len());
    eventually_eq(foreign_finding["id"].clone(), || {
        logbook.json("findings ledger")[0]["id"].clone()
    });
    let admin = cluster.admin();
    let other = logbook.json("findings app -n vault")[0]["id"].as_str().unwrap().to_owned();
    admin.laptop(&daemon).run(["ack", &other, "--reason", "closed"]).success();
    admin.laptop(&daemon).run("values ledger --reveal").success();
    let after = walk(&daemon, &dev, &probes);

    let clock = Regex::new(r"\d\d((:|%3A)\d\d){1,2}(\.\d+)?").unwrap();
    let seen = |reply: &Reply| {
        let count = reply.headers.get("total-count").cloned();
        (reply.status, count, clock.replace_all(&reply.body, "").into_owned())
    };
    for (route, answers) in &before {
        for ((request, before), (_, after)) in answers.iter().zip(&after[route]) {
            assert_eq!(seen(before), seen(after), "{route} {request}");
        }
    }

    // The walk proves nothing of a route that refuses every probe.
    for (route, answers) in walk(&daemon, &admin, &probes) {
        let is_reached = answers.iter().any(|(_, reply)| reply.status < 400);
        assert!(is_reached, "no probe fits {route}: add one");
    }
}
