//! The pages, as far as they can be told without a browser.

mod changes;
mod crawl;
mod drift;
mod findings;
mod release;

use serde_json::{Value, json};

use crate::support::{Logbook, Release, get, send};

#[test]
fn releases_are_searched_and_paged() {
    let secrets = (0..51).flat_map(|number| {
        let mut release = Release::new("many", &format!("app-{number:02}"));
        release.deploy(json!({}));
        release.secrets()
    });
    let logbook = Logbook::of(&secrets.collect::<Vec<Value>>());
    let daemon = logbook.demo("");
    let listed = |path| daemon.page(path).texts(r#"<small class="where">(.*?)</small>"#).len();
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
        ("/findings/0", 404, "No finding 0"),
        (
            "/releases/shop/search/values?revision=9",
            404,
            "Revision 9 of this release is not on record",
        ),
        ("/releases/shop/search/diff?to=latest", 400, "neither the number nor the id"),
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
