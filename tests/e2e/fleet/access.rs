//! Roles, passwords, TLS, and what must not be in the archive.

use std::fs;

use serde_json::json;

use super::{asker, assert_archived, publish, try_publish};
use crate::support::{Logbook, Postgres, Release, column, get, program, run, send};

const PASSWORD: &str = "not-a-real-role-password";

/// Makes a role, and gives its URL.
fn role(postgres: &Postgres, name: &str, duty: &str) -> String {
    let owner = Logbook::new();
    owner.write("password", format!("\u{feff}{PASSWORD}\r\n"));
    let url = postgres.url();
    owner
        .run(format!("archive-role {name} {duty} --archive {url} --password-file password"))
        .success();
    postgres.url_of(name, PASSWORD)
}

#[test]
#[ignore = "needs tests/run"]
fn each_role_can_do_its_duty_and_no_more() {
    let postgres = Postgres::empty();
    let [eu, us] = ["eu", "us"].map(|name| role(&postgres, name, &format!("--publishes {name}")));
    let (reader, server) =
        (role(&postgres, "grafana", "--reads"), role(&postgres, "web", "--serves"));
    assert_eq!(role(&postgres, "eu", "--publishes eu"), eu, "it can be run again");
    let secrets = Release::with_accident("shop", "app").secrets();
    try_publish(&Logbook::new(), &eu, "eu", &secrets).exits(1);
    try_publish(&Logbook::new(), &us, "us", &secrets).exits(1);
    for name in ["us", "asia"] {
        assert!(
            try_publish(&Logbook::new(), &eu, name, &secrets).error().contains("may not publish")
        );
    }

    let theirs = postgres.sql("SELECT pk FROM store.release WHERE cluster = 'us'");
    let before =
        postgres.dump().lines().filter(|line| !line.contains("restrict")).collect::<String>();
    for table in ["revision", "status", "deployment", "leaf", "finding", "event", "part_use"] {
        postgres
            .psql(&eu, &format!("DELETE FROM store.{table} WHERE release = {theirs}"))
            .success();
        let moved = postgres.psql(&eu, &format!("UPDATE store.{table} SET release = {theirs}"));
        assert!(moved.stderr.contains("row-level security"), "{table}: {moved:?}");
    }
    for table in ["cluster", "release", "part", "watch"] {
        postgres.psql(&eu, &format!("DELETE FROM store.{table} WHERE cluster = 'us'")).success();
    }
    for (url, sql) in [
        (&eu, "SELECT FROM public.revisions"),
        (&eu, "SELECT FROM store.session"),
        (&eu, "DELETE FROM store.path"),
        (&reader, "SELECT FROM store.part"),
        (&reader, "CALL store.admit('grafana', 'serve', null)"),
    ] {
        assert!(postgres.psql(url, sql).stderr.contains("permission denied"), "{sql}");
    }
    assert!(
        postgres.dump().lines().filter(|line| !line.contains("restrict")).collect::<String>()
            == before
    );

    for view in super::VIEWS {
        postgres.psql(&reader, &format!("SELECT * FROM {view}")).success();
    }
    let query = ["query", "SELECT cluster FROM findings ORDER BY 1", "--db", &reader];
    assert_eq!(column(&Logbook::new().json(query), "cluster"), json!(["eu", "us"]));
    let served = Logbook::new().env("HELM_LOGBOOK_DB", &server);
    let id = served.json("findings")[0]["id"].as_str().unwrap().to_owned();
    assert_eq!(served.json(["ack", &id, "--reason", "meant"])["state"], "acknowledged");
}

#[test]
#[ignore = "needs tests/run"]
fn a_password_comes_from_a_file_or_a_variable_and_is_never_printed() {
    let (postgres, logbook) = (Postgres::empty(), Logbook::new());
    publish(&logbook, &postgres, "eu", &Release::with_accident("shop", "app").secrets());
    let bare = postgres.url().replace(&format!(":{}", Postgres::PASSWORD), "");
    logbook.write("password", Postgres::PASSWORD);
    logbook.run(["releases", "--db", &bare, "--archive-password-file", "password"]).success();
    Logbook::new().env("PGPASSWORD", Postgres::PASSWORD).run(["releases", "--db", &bare]).success();

    let wrong = postgres.url_of("postgres", "not-the-right-one");
    let asked = Logbook::new().env("HELM_LOGBOOK_DB", &wrong).env("HELM_LOGBOOK_ARCHIVE", &wrong);
    assert!(asked.run("releases").error().contains("password authentication failed"));
    for command in
        ["releases", "serve --help", "scan --file x", "backup x", "demo", "restore --cluster eu"]
    {
        let outcome = asked.run(command);
        assert!(!(outcome.stdout + &outcome.stderr).contains("not-the-right-one"), "{command}");
    }
    let advice = asker(&postgres).run("findings -o json").success();
    assert!(advice.contains("helm") && !advice.contains(Postgres::PASSWORD), "{advice}");
}

#[test]
#[ignore = "needs tests/run"]
fn tls_verifies_the_server() {
    let (mut postgres, logbook) = (Postgres::stopped(), Logbook::new());
    let openssl = |args: &str| {
        run(program("openssl").args(args.split(' ')).current_dir(logbook.path(""))).success()
    };
    let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    openssl(&format!("{new} -subj /CN=authority -keyout ca.key -out ca.pem"));
    openssl(&format!(
        "{new} -subj /CN=db -keyout server.key -out server.crt -CA ca.pem -CAkey ca.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    ));
    for name in ["server.key", "server.crt"] {
        postgres.write(&format!("data/{name}"), fs::read(logbook.path(name)).unwrap());
    }
    postgres.start_again(&["ssl=on"]);
    let url = postgres.url() + "?sslmode=require";
    assert!(try_publish(&logbook, &url, "eu", &[]).error().contains("sslrootcert"));
    let url = url + "&sslrootcert=ca.pem";
    try_publish(&logbook, &url, "eu", &[]).exits(0);
    assert!(
        try_publish(&logbook, &url.replace("127.0.0.1", "localhost"), "eu", &[])
            .error()
            .contains("certificate")
    );
}

#[test]
#[ignore = "needs tests/run"]
fn a_dump_holds_no_password_not_even_one_that_was_recognised_late() {
    let (postgres, logbook) = (Postgres::empty(), Logbook::new());
    let (known, late) = ("planted-password-1", "plantedword");
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"database": {"password": known}, "greeting": late}));
    publish(&logbook, &postgres, "eu", &app.secrets());
    assert!(postgres.dump().contains(late));
    logbook.write("policy.yaml", "rules: [{sensitive: [greeting]}]");
    let logbook = logbook.env("HELM_LOGBOOK_CONFIG", "policy.yaml");
    publish(&logbook, &postgres, "eu", &[]);
    let dump = postgres.dump();
    for text in [known, late] {
        let hex: String = text.bytes().map(|byte| format!("{byte:02x}")).collect();
        assert!(!dump.contains(text) && !dump.contains(&hex), "{text}");
    }
    assert_archived(&logbook, &postgres);
}

#[test]
#[ignore = "needs tests/run"]
fn a_session_works_on_every_server_until_it_is_ended_on_one() {
    const TOKEN: &str = "not-a-real-token-0123456789";
    let postgres = Postgres::empty();
    publish(&Logbook::new(), &postgres, "eu", &Release::with_accident("shop", "app").secrets());
    let archive = asker(&postgres);
    archive.write("token", TOKEN);
    let servers = [(); 2].map(|()| archive.serve("--token-file token"));
    // As behind one load balancer.
    let host = ("host", "logbook.example.org");
    let sign_in = send(|client| {
        client
            .post(servers[0].url("/sign-in"))
            .header(host.0, host.1)
            .header("content-type", "application/x-www-form-urlencoded")
            .body(format!("token={TOKEN}"))
    });
    let cookie = sign_in.unwrap().headers["set-cookie"]
        .to_str()
        .unwrap()
        .split(';')
        .next()
        .unwrap()
        .to_owned();
    let status = |server: usize| {
        let url = servers[server].url("/api/v1/releases");
        send(|client| client.get(url).header(host.0, host.1).header("cookie", &cookie))
            .unwrap()
            .status
    };
    assert_eq!((status(1), get(&servers[1].url("/api/v1/releases")).unwrap().status), (200, 401));
    send(|client| {
        client.post(servers[1].url("/sign-out")).header(host.0, host.1).header("cookie", &cookie)
    })
    .unwrap();
    assert_eq!(status(0), 401);
}
