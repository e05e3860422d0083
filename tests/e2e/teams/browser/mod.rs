//! Signing in with Chromium, behind a proxy that ends TLS.

mod oidc;
mod proxy;

use serde_json::json;

use self::proxy::TlsProxy;
use super::{PASSWORD, finding_in, serve, two_teams};
use crate::browser::Browser;
use crate::support::{column, free_address};

/// Each proxy makes a certificate of its own.
fn browser() -> Browser {
    let browser = Browser::start();
    let command = json!({"cmd": "Security.setIgnoreCertificateErrors", "params": {"ignore": true}});
    browser.command("goog/cdp/execute", command);
    browser
}

fn cookies(browser: &Browser) -> serde_json::Value {
    let command = json!({"cmd": "Network.getCookies", "params": {}});
    browser.command("goog/cdp/execute", command)["cookies"].take()
}

#[test]
#[ignore = "needs tests/run"]
fn a_team_follows_an_alerts_link_reveals_one_value_and_loses_no_reason() {
    let cluster = two_teams();
    let dev = cluster.account("shop", "dev", &["get", "acknowledge", "reveal"]);
    let (logbook, daemon) = serve(&cluster);
    let address = free_address();
    let proxy = TlsProxy::start(address, daemon.address);
    let (site, browser) = (format!("https://{address}"), browser());
    let link = format!("{site}/findings/{}", finding_in(&logbook, "shop"));

    browser.open(&link);
    browser.enter("[name=token]", "not-a-token");
    browser.shows("[role=alert]", "does not accept that token");
    browser.enter("[name=token]", &dev.token);
    browser.shows("h1", "app lost values");
    browser.shows(".top", &dev.user);
    assert_eq!(column(&cookies(&browser), "secure"), json!([true]));
    let laptop = dev.laptop(&daemon).env("SSL_CERT_FILE", proxy.certificate());
    let advice = laptop.json(["findings", "--server", &site]).to_string();
    assert!(advice.contains(&format!("--server {site} --kubeconfig-token")), "{advice}");

    browser.open(&format!("{site}/releases/shop/app/values?revision=1"));
    browser.click("button.reveal");
    browser.shows("#revealed", PASSWORD);

    // The session ends in another tab, while this one still shows the finding.
    let sign_out_elsewhere = || {
        let cookie = &cookies(&browser)[0];
        let (name, value) = (cookie["name"].as_str().unwrap(), cookie["value"].as_str().unwrap());
        let signed_out = crate::support::send(|client| {
            let request = client.post(daemon.url("/sign-out")).header("host", address.to_string());
            request.header("cookie", format!("{name}={value}"))
        });
        assert_eq!(signed_out.unwrap().status, 303);
    };
    let reason = "scaled down & <b>meant</b> = 100%";
    browser.open(&link);
    sign_out_elsewhere();
    browser.enter("[name=reason]", reason);
    browser.shows("#draft", reason);
    browser.enter("[name=token]", &dev.token);
    browser.click("#acknowledge");
    browser.shows("#state", "acknowledged");
    let given = logbook.json("findings -n shop --state acknowledged")[0]["acknowledgement"].take();
    assert_eq!([&given["reason"], &given["user"]], [reason, &dev.user]);

    sign_out_elsewhere();
    browser.click(".top form button");
    browser.shows("h1", "Sign in");
}
