//! Real Helm spreads credentials all over a record, and none may show anywhere.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::await_history;
use super::proxy::Proxy;
use crate::support::{Cluster, HelmVersion, Logbook, eventually, get, production, rows};

/// Every credential below begins so, and nothing else does.
const MARK: &str = "Zq7leak";

const SPREADING: &str = r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-spread}
data:
  plain: {{ .Values.database.password | quote }}
  encoded: {{ .Values.database.password | b64enc | quote }}
  basic: {{ printf "app:%s" .Values.database.password | b64enc | quote }}
  json: {{ list .Values.database.password | toJson | quote }}
  query: {{ .Values.database.password | urlquery | quote }}
  decoded: {{ .Values.signingKey | default "" | b64dec | quote }}
  file: |
    before
    {{- .Values.keytab | default "" | nindent 6 }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-hook
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
stringData:
  hook: {{ .Values.forHook | default "" | quote }}
---
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}-made}
stringData:
  generated: {{ print "Zq7" "leak" (randAlphaNum 12) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-late}
data:
  late: {{ .Values.late | default "" | quote }}
"#;

fn lay_out(cluster: &Cluster) {
    cluster.copy_chart("leaky", |text| {
        text.replace("license: \"\"", &format!("license: \"\"\nsmtpToken: {MARK}-default"))
    });
    cluster.write("leaky/templates/spread.yaml", SPREADING);
    cluster.write("leaky/templates/NOTES.txt", "Log in with {{ .Values.database.password }}");
    let mut values = production();
    let credentials = json!({
        "database": {"password": format!("{MARK}&by 'name'")},
        "license": format!("{MARK}-in-a-secret"),
        "forHook": format!("{MARK}-in-a-hook"),
        "signingKey": BASE64_STANDARD.encode(format!("{MARK}-encoded")),
        "keytab": format!("{MARK}-line-1\n{MARK}-line-2\n"),
        "env": [
            {"name": "API_TOKEN", "value": format!("{MARK}-env")},
            {"name": "UPSTREAM", "value": format!("postgres://app:{MARK}-url@db/pay")},
            {"name": "SETTINGS", "value": json!({"mode": "live", "clientSecret": format!("{MARK}-json")}).to_string()},
            {"name": "COPY", "value": format!("--with {MARK}-in-a-secret")},
            {"name": "BASIC", "value": BASE64_STANDARD.encode(format!("me:{MARK}-env!"))},
        ],
    });
    values.as_object_mut().unwrap().extend(credentials.as_object().unwrap().clone());
    cluster.write("leaky.yaml", values.to_string());
}

/// In the clear, or in base64 at any offset.
#[track_caller]
fn assert_hidden(place: &str, bytes: impl AsRef<[u8]>) {
    let bytes = bytes.as_ref();
    let encoded = (0..3).map(|skip| BASE64_STANDARD.encode(&MARK[skip..])[..5].to_owned());
    // Five characters turn up by chance in a megabyte of ciphertext, but hardly amid other base64.
    let amid_text = |at: &usize| bytes[*at..].iter().take(9).all(u8::is_ascii_graphic);
    for spelling in encoded.chain([MARK.to_owned()]) {
        if let Some(at) =
            memchr::memmem::find_iter(bytes, &spelling).find(|at| spelling == MARK || amid_text(at))
        {
            panic!(
                "{place} shows {}",
                String::from_utf8_lossy(&bytes[at.saturating_sub(60)..bytes.len().min(at + 60)])
            );
        }
    }
}

#[test]
#[ignore = "needs tests/run"]
fn no_recognised_value_shows_in_any_answer_log_metric_or_file() {
    let cluster = Cluster::empty().with_chart();
    lay_out(&cluster);
    for (version, format) in HelmVersion::BOTH.into_iter().zip(["table", "json"]) {
        let namespace = format!("leaks-{version}");
        let (helm, logbook) = (cluster.helm(version, &namespace), Logbook::on(&cluster));
        let daemon = logbook.serve(["-n", &namespace]);
        helm.run("install app leaky -f leaky.yaml");
        helm.run(format!("upgrade app leaky --reuse-values --description 'rotated {MARK}-env'"));
        helm.run(format!("upgrade app leaky --reuse-values --set late={MARK}-late"));
        let shows_late = || logbook.run("values app").stdout.contains(MARK).then_some(());
        eventually("a value that nothing marks as sensitive is on record", shows_late);
        helm.run(format!("upgrade app leaky --reuse-values --set latePassword={MARK}-late"));
        // The API server's refusal quotes the value, and Helm keeps that as the description.
        let refused = helm.try_run(format!(
            "upgrade app leaky --reuse-values --set priorityClassName={MARK}-env"
        ));
        assert!(refused.stderr.contains(MARK), "{refused:?}");
        helm.run("upgrade app leaky --set image.tag=1.4.1");
        let statuses = [
            "1 superseded",
            "2 superseded",
            "3 superseded",
            "4 superseded",
            "5 failed",
            "6 deployed",
        ];
        await_history(&logbook, "app", &statuses);

        let mut questions =
            ["releases", "history app", "findings --state all"].map(String::from).to_vec();
        for n in 1..=6 {
            questions.extend([
                format!("values app --revision {n}"),
                format!("values app --revision {n} --all"),
            ]);
            questions.extend(
                ["", "--all", "--manifest"]
                    .map(|layer| format!("diff app {n} {} {layer}", n % 6 + 1)),
            );
        }
        questions.extend(["blame app", "changes --since 1d"].map(String::from));
        let views = ["revisions", "revision_values", "value_changes", "findings", "coverage"];
        questions.extend(views.map(|view| format!("query 'SELECT * FROM {view}'")));
        for question in questions {
            let outcome = logbook.run(format!("{question} -o {format}")).exits(0);
            assert_hidden(&question, outcome.stdout + &outcome.stderr);
            if format == "json" {
                let served =
                    logbook.run(format!("{question} -o json --server {}", daemon.url(""))).exits(0);
                assert_hidden(&format!("the API's {question}"), served.stdout);
            }
        }
        for for_helm in ["recover-values app", "export-secret app --revision 4"] {
            let outcome = logbook.run(for_helm).exits(2);
            assert!(
                ["", "*helm-logbook-recover-values-failed\n"].contains(&&*outcome.stdout)
                    && outcome.stderr.contains("--reveal"),
                "{outcome:?}"
            );
            assert_hidden(for_helm, outcome.stderr);
        }
        let file = cluster.path("leaky.yaml");
        let traced =
            logbook.run(["blame", "app", "-f", file.to_str().unwrap(), "-o", format]).exits(0);
        assert_hidden("blame -f", traced.stdout + &traced.stderr);
        let views = [
            "",
            "/diff",
            "/diff?layer=computed",
            "/diff?layer=manifest",
            "/values?revision=4",
            "/blame?path=env",
        ];
        let finding = format!("/findings/{}", logbook.json("findings")[0]["id"].as_str().unwrap());
        let others = ["/".into(), "/changes".into(), finding];
        for page in
            views.map(|view| format!("/releases/{namespace}/app{view}")).into_iter().chain(others)
        {
            let reply = get(&daemon.url(&page)).unwrap();
            assert_eq!(reply.status, 200, "{page}");
            assert_hidden(&page, reply.body);
        }
        assert_hidden("the log", daemon.log());
        assert_hidden("the metrics", daemon.metrics().text);
        assert_hidden("the database", logbook.stored_bytes());
        assert_hidden("a backup", logbook.command("backup -").output().unwrap().stdout);

        let (shown, revealed) = (
            logbook.json("values app --revision 4"),
            logbook.json("values app --revision 4 --reveal"),
        );
        assert_eq!(revealed, helm.values("app --revision 4"));
        for readable in ["/image/tag", "/replicaCount", "/config", "/resources", "/env/0/name"] {
            assert_eq!(shown.pointer(readable), revealed.pointer(readable));
        }
        assert!(
            rows(&logbook.json("findings")[0]["keys"])
                .iter()
                .any(|key| key["path"] == "database.password")
        );
    }
}

#[test]
#[ignore = "needs tests/run"]
fn secrets_that_are_not_helms_are_never_requested() {
    let cluster = Cluster::empty().with_chart();
    let (proxy, helm) = (Proxy::start(&cluster), cluster.helm(HelmVersion::V4, "foreign"));
    let create_foreign = |round: u32| {
        let secret = |name: &str, kind: &str, owner: &str| {
            let metadata = json!({"name": format!("not-helms-{name}-{round}"), "namespace": "foreign", "labels": {"owner": owner}});
            json!({"apiVersion": "v1", "kind": "Secret", "type": kind, "metadata": metadata, "stringData": {"release": MARK}})
        };
        cluster.create(&[
            secret("type", "Opaque", "helm"),
            secret("owner", "helm.sh/release.v1", "someone"),
        ]);
    };
    let logbook = proxy.logbook();
    create_foreign(1);
    helm.run("install app chart");
    logbook.json("scan -n foreign");
    // With something on record, it lists names and fetches what has changed.
    helm.run("upgrade app chart");
    let _daemon = logbook.serve("-n foreign");
    create_foreign(2);
    helm.run("upgrade app chart");
    await_history(&logbook, "app", &["1 superseded", "2 superseded", "3 deployed"]);

    let (requests, responses) = (proxy.requests(), proxy.responses());
    assert!(
        ["watch=true", "metadata.name"]
            .iter()
            .all(|kind| requests.iter().any(|line| line.contains(kind)))
    );
    for request in requests {
        let is_narrow =
            request.contains("type%3Dhelm.sh%2Frelease.v1") || request.contains("/configmaps?");
        assert!(
            request.starts_with("GET ") && request.contains("owner%3Dhelm") && is_narrow,
            "{request}"
        );
    }
    assert!(responses.contains("sh.helm.release.v1.app.v3") && !responses.contains("not-helms"));
}
