//! Who may use the API and the pages.

use rstest::rstest;
use serde_json::json;

use crate::support::{Daemon, Logbook, Session, get, send};

const TOKEN: &str = "5f1d0c7be3a94c2e8d6b";

fn with_token(flags: &str) -> (Logbook, Daemon) {
    let logbook = Logbook::new();
    logbook.write("token", format!("{TOKEN}\n"));
    let daemon = logbook.demo(format!("--token-file token {flags}"));
    (logbook, daemon)
}

fn status_as(host: &str, daemon: &Daemon) -> u16 {
    send(|client| {
        client.get(daemon.url("/api/v1/releases")).header("host", host).bearer_auth(TOKEN)
    })
    .unwrap()
    .status
}

/// The database cannot be opened, so even without the refusal nothing would listen.
#[rstest]
fn an_address_beyond_loopback_is_refused_without_a_token(#[values("serve", "demo")] command: &str) {
    let logbook = Logbook::new();
    logbook.write("file", "");
    let refusal = logbook.run(format!("{command} --listen 0.0.0.0:0 --db file/logbook.db")).error();
    assert!(refusal.contains("add --token-file"), "{refusal}");
}

#[test]
fn on_loopback_only_local_and_allowed_hosts_are_answered() {
    let logbook = Logbook::new();
    let daemon = logbook.demo("--allowed-host Logbook.example.org");
    for host in ["localhost:8080", "127.0.0.1", "[::1]:9731", "logbook.example.org:443"] {
        assert_eq!(status_as(host, &daemon), 200, "{host}");
    }
    for host in [
        "example.org",
        "localhost.example.org",
        "127.0.0.1.example.org",
        "example.org@localhost",
        "",
    ] {
        assert_eq!(status_as(host, &daemon), 403, "{host}");
    }
}

#[rstest]
#[case("", 200)]
#[case("--allowed-host logbook.example.org", 403)]
fn with_a_token_any_host_is_answered_unless_some_are_named(
    #[case] flags: &str,
    #[case] status: u16,
) {
    assert_eq!(status_as("example.org", &with_token(flags).1), status);
}

#[test]
fn a_write_from_another_site_is_refused() {
    let logbook = Logbook::new();
    let daemon = logbook.demo("");
    let id = logbook.json("findings")[0]["id"].clone();
    let acknowledge = |name: &str, value: &str| {
        let body = json!({"id": id, "reason": "fine"});
        send(|client| client.post(daemon.url("/api/v1/ack")).header(name, value).json(&body))
            .unwrap()
            .status
    };
    assert_eq!(acknowledge("sec-fetch-site", "cross-site"), 403);
    assert_eq!(acknowledge("sec-fetch-site", "same-site"), 403);
    assert_eq!(acknowledge("origin", "http://127.0.0.1:1"), 403);
    assert_eq!(acknowledge("origin", "null"), 403);
    assert_eq!(logbook.json("findings")[0]["id"], id);
    assert_eq!(acknowledge("origin", &daemon.url("")), 200);
    assert_eq!(acknowledge("sec-fetch-site", "same-origin"), 200);
}

#[test]
fn with_a_token_nothing_is_answered_without_it() {
    let (_logbook, daemon) = with_token("");
    assert_eq!(get(&daemon.url("/api/v1/openapi.json")).unwrap().status, 401);
    let laptop = Logbook::new().env("HELM_LOGBOOK_SERVER", daemon.url(""));
    assert!(laptop.run("releases").error().contains("needs a token"));
    laptop.write("wrong", format!("{TOKEN}0"));
    assert!(laptop.run("releases --token-file wrong").error().contains("not this daemon's token"));

    let utf16 = format!("\u{feff}{TOKEN}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let laptop = laptop.env("HELM_LOGBOOK_TOKEN_FILE", "token");
    for saved in [TOKEN.into(), format!("\u{feff}\r\n{TOKEN} \r\n\r\n").into_bytes(), utf16] {
        laptop.write("token", saved);
        assert!(laptop.run("releases").success().contains("payments-api"));
    }
    assert!(!daemon.log().contains(TOKEN));
}

#[rstest]
#[case::empty("\n")]
#[case::short("hunter2")]
#[case::two_lines("0123456789abcdef\n0123456789abcdef")]
fn a_token_file_holds_one_long_token(#[case] content: &str) {
    let logbook = Logbook::new();
    logbook.write("token", content);
    assert!(logbook.run("serve --token-file token").error().contains("must hold one token"));
}

#[test]
fn signing_out_ends_the_session_on_the_server_and_can_be_repeated() {
    let (logbook, daemon) = with_token("");
    let (session, other) = (Session::open(&daemon, TOKEN), Session::open(&daemon, TOKEN));
    assert_eq!(session.get(&daemon.url("/api/v1/releases")).status, 200);
    let stored = String::from_utf8_lossy(&logbook.stored_bytes()).into_owned();
    assert!(!stored.contains(TOKEN) && !stored.contains(session.0.split_once('=').unwrap().1));

    for _stale_tab in 0..2 {
        assert_eq!(session.post(&daemon.url("/sign-out"), &[]).headers["location"], "/");
        assert_eq!(session.get(&daemon.url("/api/v1/releases")).status, 401);
    }
    assert_eq!(other.get(&daemon.url("/")).status, 200);
}

#[test]
fn a_session_outlasts_a_restart_but_not_its_token() {
    let (logbook, daemon) = with_token("");
    let (session, host) = (Session::open(&daemon, TOKEN), daemon.address.to_string());
    drop(daemon);
    let status_after_restart = || {
        let daemon = logbook.demo("--token-file token");
        let url = daemon.url("/");
        send(|client| client.get(url).header("host", &host).header("cookie", &session.0))
            .unwrap()
            .status
    };
    assert_eq!(status_after_restart(), 200);
    logbook.write("token", TOKEN.to_uppercase());
    assert_eq!(status_after_restart(), 401);
}

#[test]
fn two_daemons_on_one_host_share_no_cookie() {
    let ((_one, first), (_other, second)) = (with_token(""), with_token(""));
    let sessions = [&first, &second].map(|daemon| Session::open(daemon, TOKEN));
    let [name, other_name] = sessions.each_ref().map(|session| session.0.split('=').next());
    assert_ne!(name, other_name);
    assert_eq!(sessions[0].get(&second.url("/")).status, 401);
}

#[rstest]
#[case("--auth kubernetes --token-file token", "no shared token")]
#[case("--auth oidc", "needs --oidc-issuer")]
#[case("--oidc-issuer https://127.0.0.1:1", "needs --auth oidc")]
#[case("--auth oidc --oidc-client-id a --oidc-issuer http://id.invalid", "https://")]
fn flags_that_do_not_fit_together_are_refused(#[case] flags: &str, #[case] why: &str) {
    let logbook = Logbook::new();
    logbook.write("token", TOKEN);
    let refusal = logbook.run(format!("serve {flags}")).error();
    assert!(refusal.contains(why), "{refusal}");
}

/// There is no kubeconfig, so even without the refusal nothing would be sent.
#[test]
fn the_kubeconfigs_token_is_not_sent_in_the_clear() {
    let command = "releases --server http://logbook.invalid --kubeconfig-token";
    assert!(Logbook::new().run(command).error().contains("in the clear"));
}

#[test]
fn a_token_that_a_flag_names_wins_over_a_variable() {
    let (logbook, daemon) = with_token("");
    let logbook = logbook.env("HELM_LOGBOOK_KUBECONFIG_TOKEN", "1");
    let command = format!("releases --server {} --token-file token", daemon.url(""));
    assert!(logbook.run(command.as_str()).success().contains("payments-api"));
    assert!(logbook.run(format!("{command} --kubeconfig-token")).error().contains("one of them"));
}

#[test]
fn an_error_page_still_lets_its_reader_sign_out() {
    let (_logbook, daemon) = with_token("");
    let page = Session::open(&daemon, TOKEN).get(&daemon.url("/findings/0000000000000000"));
    assert_eq!(page.status, 404);
    assert!(page.body.contains("/sign-out"));
}

#[test]
fn the_shared_token_never_reveals() {
    let (logbook, daemon) = with_token("");
    let release =
        format!("payments-api -n pay-prod --token-file token --server {}", daemon.url(""));
    for command in ["values", "recover-values", "export-secret --revision 7"] {
        let refusal = logbook.run(format!("{command} {release} --reveal")).error();
        assert!(refusal.contains("never reveals"), "{refusal}");
    }
}
