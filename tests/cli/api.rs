//! The JSON API, and `--server`.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Daemon, Logbook, Release, column, get, production, rows, send};

const PASSWORD: &str = "correct-horse-battery";

/// The demo, and beside it `shop/app`, which has a password and has lost its values, and
/// `shop/plain`, which has none.
fn served() -> (Logbook, Daemon) {
    let (mut app, mut values) = (Release::new("shop", "app"), production());
    values["database"] =
        json!({"password": PASSWORD, "ratio": 0.1, "big": 9_007_199_254_740_993_u64});
    app.deploy(values);
    app.deploy(json!({"image": {"tag": "1.4.1"}}));
    let logbook =
        Logbook::of(&[app.secrets(), Release::with_accident("shop", "plain").secrets()].concat());
    let daemon = logbook.demo("");
    (logbook, daemon)
}

#[test]
fn every_reading_command_prints_the_same_through_a_server() {
    let (logbook, daemon) = served();
    let id = logbook.json("findings app")[0]["id"].as_str().unwrap().to_owned();
    let answered = [
        "releases",
        "releases -n nowhere",
        "history payments-api -n pay-prod",
        "values app --revision 1",
        "values payments-api -n pay-prod --at 2026-12-01 --all",
        "diff app",
        "diff payments-api 3 4 -n pay-prod --all --exit-code",
        "diff payments-api -n pay-prod --manifest",
        "diff payments-api -n pay-prod --from-namespace pay-staging",
        "blame app",
        r"blame app podAnnotations.example\.org/team",
        "changes --since 2026-12-01 --until 2026-12-19",
        "changes --path *.replicaCount --source user --until 2026-12-19",
        "recover-values plain",
        "query 'SELECT release, count(*) AS n, 0.5, NULL FROM revisions GROUP BY 1'",
        "findings",
        "findings storefront --state all",
        &format!("findings --id {id}"),
    ];
    let refused = [
        "history payments-api",
        "history 'a&b=c'",
        "values app --revision 9",
        "findings --id 0",
        "blame app nothing",
        "recover-values app",
        "query 'DELETE FROM part'",
    ];
    for (commands, is_error) in [(&answered[..], false), (&refused[..], true)] {
        for (command, format) in
            commands.iter().flat_map(|command| [(command, "table"), (command, "json")])
        {
            let local = logbook.run(format!("{command} -o {format}"));
            // With no database, an answer can only have come from the server.
            let remote =
                Logbook::new().run(format!("{command} -o {format} --server {}", daemon.url("/")));
            assert_eq!(local.code == Some(2), is_error, "{local:?}");
            assert_eq!(
                (remote.code, remote.stdout, remote.stderr),
                (local.code, local.stdout, local.stderr)
            );
        }
    }
}

#[test]
fn ack_works_through_a_server_and_can_be_undone() {
    let (logbook, daemon) = served();
    let laptop = Logbook::new().env("HELM_LOGBOOK_SERVER", daemon.url(""));
    let id = laptop.json("findings app")[0]["id"].as_str().unwrap().to_owned();
    let acknowledged = laptop.json(format!("ack {id} --reason 'scaled down, 50% & more'"));
    assert_eq!(acknowledged["acknowledgement"]["reason"], "scaled down, 50% & more");
    assert_eq!(logbook.json(format!("findings --id {id}"))[0], acknowledged);
    assert_eq!(laptop.json(format!("ack {id} --undo"))["state"], "open");
}

#[test]
fn a_server_never_reveals_a_sealed_value() {
    let (logbook, daemon) = served();
    assert!(logbook.run("values app --revision 1 --reveal").success().contains(PASSWORD));
    let refusal = logbook
        .run(format!("values app --revision 1 --reveal --server {}", daemon.url("")))
        .error();
    assert!(refusal.contains("never reveals"), "{refusal}");
    for path in [
        "values?release=app&revision=1",
        "diff?release=app",
        "diff?release=app&layer=computed",
        "blame?release=app&revision=1",
        "changes?release=app",
        "findings?release=app",
    ] {
        let body = get(&daemon.url(&format!("/api/v1/{path}"))).unwrap().body;
        assert!(body.contains("password") && !body.contains(PASSWORD), "{path}: {body}");
    }
    assert_eq!(
        get(&format!("http://{}/api/v1/releases", daemon.metrics_address)).unwrap().status,
        404
    );
}

#[test]
fn the_db_flag_wins_over_the_server_variable_but_not_over_its_flag() {
    let logbook = Logbook::of(&Release::with_accident("shop", "app").secrets());
    let nobody = format!("http://{}", crate::support::free_address());
    let logbook = logbook.env("HELM_LOGBOOK_SERVER", &nobody);
    assert!(logbook.run("releases").error().contains("kubectl port-forward"));
    assert_eq!(logbook.json("releases --db logbook.db")[0]["release"], "app");
    assert!(
        logbook
            .run(format!("releases --db logbook.db --server {nobody}"))
            .error()
            .contains("one of them")
    );
}

#[rstest]
#[case("localhost:9731")]
#[case("http://user:password@localhost")]
fn a_server_is_a_plain_url(#[case] server: &str) {
    assert!(
        Logbook::new().run(["releases", "--server", server]).error().contains("expected a URL")
    );
}

#[test]
fn pages_add_up_to_the_list_unless_it_shifts_under_them() {
    let (logbook, daemon) = served();
    let page = |cursor: &str| {
        get(&daemon.url(&format!("/api/v1/findings?state=open&hide_info=true&page_size=2{cursor}")))
            .unwrap()
    };
    let next = |reply: &crate::support::Reply| {
        reply
            .headers
            .get("next-cursor")
            .map(|cursor| format!("&cursor={}", cursor.to_str().unwrap()))
    };
    let (all, first) = (logbook.json("findings"), page(""));
    assert_eq!(first.headers["total-count"], rows(&all).len().to_string());
    let pages: Vec<_> =
        std::iter::successors(Some(page("")), |reply| Some(page(&next(reply)?))).collect();
    assert!(pages.len() > 1);
    assert_eq!(pages.iter().flat_map(|reply| rows(&reply.json()).to_vec()).collect::<Value>(), all);

    logbook.run(format!("ack {} --reason fine", all[0]["id"].as_str().unwrap())).success();
    assert_eq!(page(&next(&first).unwrap()).status, 409);
}

#[test]
fn resolved_findings_come_with_all_their_fields_and_the_latest_first() {
    let mut app = Release::new("shop", "app");
    for _ in 0..4 {
        app.deploy(production());
        app.deploy(json!({"image": {"tag": "1.4.1"}}));
    }
    let logbook = Logbook::of(&app.secrets());
    let daemon = logbook.demo("");
    let served = get(&daemon.url("/api/v1/findings")).unwrap().json();
    assert_eq!(served, logbook.json("findings --state all"));
    let is_resolved = |finding: &&Value| finding["state"] == "resolved";
    assert!(rows(&served).iter().filter(is_resolved).any(|it| it["effects_by_field"].is_array()));

    let own = get(&daemon.url("/api/v1/findings?release=app&kind=values-lost")).unwrap().json();
    assert_eq!(column(&own, "revision"), json!([8, 6, 4, 2]));
}

#[test]
fn the_client_follows_a_list_past_the_largest_page() {
    let mut wide = Release::new("shop", "wide");
    wide.deploy((0..10_001).map(|number| (format!("key{number}"), number)).collect());
    let logbook = Logbook::of(&wide.secrets());
    let daemon = logbook.demo("");
    let remote = logbook.json(format!("diff wide --server {}", daemon.url("")));
    assert_eq!(rows(&remote).len(), 10_001);
    assert!(remote == logbook.json("diff wide"));
}

#[test]
fn a_bad_request_gets_a_fitting_status_and_says_why() {
    let (_logbook, daemon) = served();
    let url = |path: &str| daemon.url(&format!("/api/v1/{path}"));
    let post = |body: Value| send(|client| client.post(url("ack")).json(&body));
    for (reply, status, words) in [
        (get(&url("history?release=nothing")), 404, "no release nothing"),
        (get(&url("history?release=payments-api")), 400, "several releases"),
        (get(&url("history")), 400, "missing field `release`"),
        (get(&url("releases?namespce=shop")), 400, "unknown field \"namespce\""),
        (get(&url("values?release=app&reveal=true")), 400, "unknown field \"reveal\""),
        (get(&url("releases?page_size=0")), 400, "page_size is 1 to"),
        (get(&url("releases?cursor=x")), 400, "Next-Cursor"),
        (get(&url("ack?id=0")), 405, "use POST"),
        (get(&url("nothing")), 404, "nothing at this address"),
        (post(json!({"id": "0", "reson": "fine"})), 400, "unknown field \"reson\""),
        (post(json!({"id": "0", "reason": "x".repeat(4 << 20)})), 413, "limit"),
        (send(|client| client.post(url("ack")).body("{}")), 415, "application/json"),
    ] {
        let reply = reply.unwrap();
        assert!(
            reply.status == status && reply.json()["error"].as_str().unwrap().contains(words),
            "{reply:?}"
        );
    }
}

#[test]
fn the_openapi_document_is_whole_and_describes_what_is_served() {
    let logbook = Logbook::new();
    let daemon = logbook.demo("");
    let reply = get(&daemon.url("/api/v1/openapi.json")).unwrap();
    let document = reply.json();
    let references: Vec<_> = reply
        .body
        .split("\"$ref\":\"#")
        .skip(1)
        .filter_map(|rest| rest.split('"').next())
        .collect();
    assert!(references.contains(&"/components/schemas/Severity"));
    for reference in references {
        assert!(document.pointer(reference).is_some(), "{reference} leads nowhere");
    }
    let parameters = &document["paths"]["/api/v1/history"]["get"]["parameters"];
    assert_eq!(
        column(parameters, "name"),
        json!(["cluster", "context", "namespace", "release", "page_size", "cursor"])
    );
    assert_eq!(column(parameters, "required"), json!([false, false, false, true, false, false]));
}
