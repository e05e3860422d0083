//! The pages, as far as they can be told without a browser.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Daemon, Logbook, Release, get, hotfix, production, send};

#[track_caller]
fn page(daemon: &Daemon, path: &str) -> String {
    let reply = get(&daemon.url(path)).unwrap();
    assert_eq!(reply.status, 200, "{path}: {}", reply.body);
    reply.body
}

fn links(page: &str) -> impl Iterator<Item = String> {
    page.split("href=\"/")
        .skip(1)
        .map(|rest| format!("/{}", rest.split('"').next().unwrap().replace("&#38;", "&")))
}

#[test]
fn every_link_leads_to_a_page_and_none_to_a_password() {
    let (mut app, mut values) = (Release::new("shop", "app"), production());
    values["database"] = json!({"password": "correct-horse-battery"});
    values["odd key?&#/"] = json!([{"name": "a", "value": 1}]);
    for values in [json!({}), values, hotfix()] {
        app.deploy(values);
    }
    let logbook = Logbook::new();
    // The first revision was pruned, and the cluster is named as on EKS.
    logbook.write("dump.json", crate::support::dump(&app.secrets()[1..]));
    logbook.run("scan --file dump.json --cluster arn:aws:eks:eu-west-1:1:cluster/prod").exits(1);
    let daemon = logbook.demo("");

    let (mut seen, mut waiting) = (BTreeSet::new(), vec!["/?q=eks".to_owned()]);
    while let Some(path) = waiting.pop() {
        let body = page(&daemon, &path);
        assert!(!body.contains("correct-horse"), "{path}");
        let is_ours =
            |link: &String| link.contains("cluster=arn") || link.starts_with("/findings/");
        let from_here = links(&body).filter(is_ours).filter(|link| !link.contains("until="));
        waiting.extend(from_here.filter(|link| seen.insert(link.clone())));
    }
    for view in ["/findings/", "layer=manifest", "origin=supplied", "path=odd+key", "/changes"] {
        assert!(seen.iter().any(|link| link.contains(view)), "no link has {view}");
    }
}

#[test]
fn releases_are_searched_and_paged() {
    let secrets = (0..51).flat_map(|number| {
        let mut release = Release::new("many", &format!("app-{number:02}"));
        release.deploy(json!({}));
        release.secrets()
    });
    let logbook = Logbook::of(&secrets.collect::<Vec<Value>>());
    let daemon = logbook.demo("");
    let listed =
        |path| links(&page(&daemon, path)).filter(|link| link.starts_with("/releases/")).count();
    assert_eq!(
        ["/?q=MANY", "/?q=many&page=2", "/?q=many+app-0", "/?q=nothing"].map(listed),
        [50, 1, 10, 0]
    );
}

#[test]
fn an_error_is_a_page_that_says_what_to_do() {
    let logbook = Logbook::new();
    let daemon = logbook.demo("");
    for (path, status, words) in [
        ("/findings/0", 404, "no finding 0"),
        ("/releases/shop/search/values?revision=9", 404, "on record: 1-3"),
        ("/releases/shop/search/diff?to=latest", 400, "expected a revision"),
        ("/changes?since=lately", 400, "expected a time such as"),
        ("/nothing", 404, "Go to the overview"),
    ] {
        let reply = get(&daemon.url(path)).unwrap();
        assert!(
            reply.status == status && reply.body.contains(words) && reply.body.contains("<main"),
            "{reply:?}"
        );
        assert!(
            reply.headers["content-security-policy"]
                .to_str()
                .unwrap()
                .starts_with("default-src 'none'")
        );
    }
}

#[test]
fn the_token_buys_a_cookie_and_leads_back_to_the_page_that_was_asked_for() {
    let (logbook, token) = (Logbook::new(), "5f1d0c7be3a94c2e8d6b");
    logbook.write("token", token);
    let daemon = logbook.demo("--token-file token");
    let with_cookie = |cookie: &str| {
        send(|client| client.get(daemon.url("/findings")).header("cookie", cookie)).unwrap()
    };
    let sign_in = |token: &str, next: &str| {
        let request = |client: &reqwest::Client| {
            let form = client
                .post(daemon.url("/sign-in"))
                .header("content-type", "application/x-www-form-urlencoded");
            form.body(format!("token={token}&next={next}"))
        };
        send(request).unwrap()
    };
    let form = with_cookie("helm_logbook_session=9999999999.00");
    assert!(
        form.status == 401 && form.body.contains(r#"name="next" value="/findings""#),
        "{form:?}"
    );
    let refused = sign_in("wrong", "/");
    assert!(refused.status == 401 && !refused.headers.contains_key("set-cookie"));
    assert_eq!(sign_in(token, "//example.org").headers["location"], "/");

    let accepted = sign_in(token, "/findings");
    let cookie = accepted.headers["set-cookie"].to_str().unwrap();
    assert_eq!(accepted.headers["location"], "/findings");
    assert!(cookie.contains("HttpOnly; SameSite=Lax") && !cookie.contains(token), "{cookie}");
    assert!(
        with_cookie(&format!("other=1; {}", cookie.split(';').next().unwrap()))
            .body
            .contains("payments-api")
    );
}
