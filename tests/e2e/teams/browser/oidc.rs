//! `--auth oidc`, with a real provider.

use std::net::SocketAddr;

use serde_json::json;

use super::{TlsProxy, browser};
use crate::browser::Browser;
use crate::support::{Daemon, Logbook, Server, column, eventually_eq, free_address, program, send};
use crate::teams::{accident, finding_in, two_teams};

/// A daemon and a provider, each behind a proxy.
struct Company {
    daemon: Daemon,
    provider: Server,
    site: String,
    flags: String,
    _proxies: [TlsProxy; 2],
}

impl Company {
    fn start(logbook: &Logbook, command: &str) -> Self {
        let [site, issuer, behind]: [SocketAddr; 3] = std::array::from_fn(|_| free_address());
        let mut node = program("node");
        node.arg(std::env::var("E2E_PROVIDER").expect("tests/run installs the provider")).args([
            behind.port().to_string(),
            format!("https://{issuer}"),
            format!("https://{site}/sign-in/callback"),
        ]);
        let mut provider = Server::start(&mut node, &logbook.path("provider.log"));
        provider
            .wait_until("the provider listens", || std::net::TcpStream::connect(behind).is_ok());
        let issuers_proxy = TlsProxy::start(issuer, behind);

        logbook.write("secret", "\u{feff}a secret+/\r\n");
        let flags = format!(
            "--auth oidc --oidc-issuer https://{issuer} --oidc-ca-file {} --oidc-groups-claim teams",
            issuers_proxy.certificate().display()
        );
        let client = "--oidc-client-id logbook --oidc-client-secret-file secret";
        let daemon = logbook.start(format!("{command} {flags} {client}")).ready();
        let _proxies = [issuers_proxy, TlsProxy::start(site, daemon.address)];
        Self { daemon, provider, site: format!("https://{site}"), flags, _proxies }
    }

    /// Opens `path` in a browser that has no cookies, and gives the ID token of the sign-in.
    fn sign_in(&self, browser: &Browser, user: &str, path: &str) -> String {
        self.authorize(browser, user, path, (".top", &format!("{user}@example.org")))
    }

    /// The same, where the page then shows this text in this element.
    fn authorize(&self, browser: &Browser, user: &str, path: &str, shown: (&str, &str)) -> String {
        let forget = json!({"cmd": "Network.clearBrowserCookies", "params": {}});
        browser.command("goog/cdp/execute", forget);
        browser.open(&format!("{}{path}", self.site));
        browser.click("#provider");
        browser.act("[name=login]", "value", json!({"text": user}));
        browser.enter("[name=password]", "any");
        browser.shows("h1", "Authorize");
        browser.click("button");
        browser.shows(shown.0, shown.1);
        let log = self.provider.log();
        log.lines().rev().find_map(|line| line.strip_prefix("ID token: ")).unwrap().into()
    }
}

fn status(daemon: &Daemon, token: &str) -> u16 {
    send(|client| client.get(daemon.url("/api/v1/releases")).bearer_auth(token)).unwrap().status
}

fn laptop(daemon: &Daemon, token: &str) -> Logbook {
    let laptop = Logbook::new().env("HELM_LOGBOOK_SERVER", daemon.url(""));
    let file = laptop.write("token", token);
    laptop.env("HELM_LOGBOOK_TOKEN_FILE", file)
}

#[test]
#[ignore = "needs tests/run"]
fn in_a_cluster_its_roles_decide_for_the_providers_users() {
    let cluster = two_teams();
    cluster.grant(("Group", "oidc:pay"), "shop", &["get", "acknowledge"]);
    let logbook = Logbook::on(&cluster);
    logbook.write("policy.yaml", "access: [{groups: ['oidc:pay'], namespace: '*', verbs: [get]}]");
    let company = Company::start(&logbook, "serve --oidc-groups-prefix oidc: --config policy.yaml");
    let (browser, id) = (browser(), finding_in(&logbook, "shop"));

    let token = company.sign_in(&browser, "dev", &format!("/findings/{id}?reason=typed+before"));
    browser.click("#acknowledge");
    browser.shows("#state", "acknowledged");
    let laptop = laptop(&company.daemon, &token);
    assert_eq!(column(&laptop.json("releases"), "namespace"), json!(["shop"]));
    let given = laptop.json("findings --state acknowledged")[0]["acknowledgement"].take();
    assert_eq!([&given["user"], &given["reason"]], ["dev@example.org", "typed before"]);
    assert!(!company.daemon.log().contains(&token));
}

#[test]
#[ignore = "needs tests/run"]
fn a_user_whose_token_names_no_groups_is_told_why_nothing_shows() {
    let logbook = Logbook::of(&accident("till", "app").secrets());
    logbook.write("policy.yaml", "access: [{groups: [pay], namespace: '*', verbs: [get]}]");
    let (company, browser) = (Company::start(&logbook, "demo --config policy.yaml"), browser());

    let token = company.authorize(&browser, "stranger", "/", ("main", "has no claim"));
    assert_eq!(status(&company.daemon, &token), 403);
    let refusal = laptop(&company.daemon, &token).run("releases").error();
    assert!(refusal.contains("has no groups") && refusal.contains("--oidc-scope"), "{refusal}");
}

#[test]
#[ignore = "needs tests/run"]
fn without_a_cluster_the_policy_decides_and_only_sound_tokens_count() {
    let secrets = ["till", "vault"].map(|namespace| accident(namespace, "app").secrets());
    let logbook = Logbook::of(&secrets.concat());
    logbook
        .write("policy.yaml", "access: [{groups: [pay], namespace: 'ti*', verbs: [get, reveal]}]");
    let (company, browser) = (Company::start(&logbook, "demo --config policy.yaml"), browser());
    let daemon = &company.daemon;

    let token = company.sign_in(&browser, "dev", "/");
    let dev = laptop(daemon, &token);
    assert_eq!(column(&dev.json("releases"), "namespace"), json!(["till"]));
    assert!(dev.run("recover-values app --reveal").success().contains(crate::teams::PASSWORD));
    let refusal = dev.run(["ack", &finding_in(&logbook, "till"), "--reason", "fine"]).error();
    assert!(refusal.contains("may not acknowledge"), "{refusal}");

    let brief = company.sign_in(&browser, "brief", "/");
    browser.shows("main", "You may see no namespace");
    let (claims, _) = token.rsplit_once('.').unwrap();
    let (_, other_signature) = brief.rsplit_once('.').unwrap();
    for unsound in ["words", &format!("{claims}."), &format!("{claims}.{other_signature}")] {
        assert_eq!(status(daemon, unsound), 401);
    }
    let other_client = Logbook::new();
    let other_client = other_client.demo(format!("{} --oidc-client-id other", company.flags));
    assert_eq!(status(&other_client, &token), 401);

    eventually_eq(401, || status(daemon, &brief));
    browser.open(&company.site);
    browser.shows("h1", "Sign in");

    // A reply to a sign-in that this browser did not begin signs nobody in.
    browser.open(&format!("{}/sign-in/callback?code=a&state=b", company.site));
    browser.shows("[role=alert]", "began too long ago");
}
