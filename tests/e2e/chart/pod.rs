//! Stands in for the kubelet: runs the binary as a Deployment on the API server says.

use std::fs;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Cluster, Daemon, Logbook, Outcome, rows};

/// A container with its arguments, variables, volumes and ServiceAccount.
///
/// Two things differ from a real one: mount paths move into a temporary folder, and it listens on
/// free loopback ports.
pub struct Pod {
    pub template: Value,
    /// Each mount's path in the container, with the folder that stands for it.
    pub mounts: Vec<(String, PathBuf)>,
    logbook: Logbook,
    args: Vec<String>,
}

impl Pod {
    /// Of the one Deployment in `namespace`. Claims are folders of the cluster's, and so outlive
    /// the pod.
    pub fn of_deployment_in(cluster: &Cluster, namespace: &str) -> Self {
        let get = |what: &str| {
            cluster.kubectl(format!("get {what} -n {namespace} -o json")).exits(0).json()
        };
        let template = get("deployments")["items"][0]["spec"]["template"].clone();
        let (spec, container) = (&template["spec"], &template["spec"]["containers"][0]);
        let mut logbook = Logbook::new();

        let mut mounts = Vec::new();
        for mount in rows(&container["volumeMounts"]) {
            let volume = rows(&spec["volumes"])
                .iter()
                .find(|volume| volume["name"] == mount["name"])
                .unwrap();
            let folder = match volume["persistentVolumeClaim"]["claimName"].as_str() {
                Some(claim) => cluster.path(text(&get(&format!("pvc {claim}"))["metadata"]["uid"])),
                None => logbook.path(text(&volume["name"])),
            };
            fs::create_dir_all(&folder).unwrap();
            for (name, content) in files_of(volume, get) {
                fs::write(folder.join(name), content).unwrap();
            }
            mounts.push((text(&mount["mountPath"]).to_owned(), folder));
        }

        for variable in rows(&container["env"]) {
            let reference = &variable["valueFrom"]["secretKeyRef"];
            let value = match reference["name"].as_str() {
                Some(name) => {
                    let data = &get(&format!("secret {name}"))["data"][text(&reference["key"])];
                    String::from_utf8(BASE64_STANDARD.decode(text(data)).unwrap()).unwrap()
                }
                None => relocated(text(&variable["value"]), &mounts),
            };
            logbook = logbook.env(text(&variable["name"]), value);
        }
        let kubeconfig =
            cluster.kubeconfig_of_service_account(namespace, text(&spec["serviceAccountName"]));
        let args =
            rows(&container["args"]).iter().map(text).filter_map(|arg| match arg.split_once('=') {
                Some(("--listen" | "--metrics-listen", _)) => None,
                Some((flag, value)) => Some(format!("{flag}={}", relocated(value, &mounts))),
                None => Some(arg.to_owned()),
            });
        Self {
            args: args.collect(),
            logbook: logbook.env("KUBECONFIG", kubeconfig),
            template: template.clone(),
            mounts,
        }
    }

    pub fn container(&self) -> &Value {
        &self.template["spec"]["containers"][0]
    }

    /// The object that a ReplicaSet would create.
    pub fn manifest(&self) -> Value {
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}, "spec": self.template["spec"]})
    }

    /// Starts it, and waits until all of its probes succeed.
    pub fn start(&self) -> Daemon {
        let args: Vec<_> = self.args.iter().map(String::as_str).collect();
        let daemon = self.logbook.start(args.as_slice()).ready();
        for probe in ["startupProbe", "livenessProbe", "readinessProbe"] {
            let request = &self.container()[probe]["httpGet"];
            assert_eq!(
                (text(&request["port"]), daemon.probe(text(&request["path"]))),
                ("metrics", Some(200)),
                "{probe}"
            );
        }
        daemon
    }

    /// `kubectl exec … -- helm-logbook ARGS`.
    pub fn exec(&self, args: &str) -> Outcome {
        self.logbook.run(args)
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

fn files_of(volume: &Value, get: impl Fn(&str) -> Value) -> Vec<(String, Vec<u8>)> {
    if let Some(name) = volume["secret"]["secretName"].as_str() {
        let secret = get(&format!("secret {name}"));
        let content = |key: &str| BASE64_STANDARD.decode(text(&secret["data"][key])).unwrap();
        match volume["secret"]["items"].as_array() {
            Some(items) => items
                .iter()
                .map(|item| (text(&item["path"]).into(), content(text(&item["key"]))))
                .collect(),
            None => secret["data"]
                .as_object()
                .unwrap()
                .keys()
                .map(|key| (key.clone(), content(key)))
                .collect(),
        }
    } else if let Some(name) = volume["configMap"]["name"].as_str() {
        let map = get(&format!("configmap {name}"));
        map["data"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, content)| (key.clone(), text(content).into()))
            .collect()
    } else {
        Vec::new()
    }
}

/// A path that no volume holds would be on the read-only root.
fn relocated(value: &str, mounts: &[(String, PathBuf)]) -> String {
    if !value.starts_with('/') {
        return value.into();
    }
    let moved = |(mount, folder): &(String, PathBuf)| {
        Some(format!("{}{}", folder.display(), value.strip_prefix(mount)?))
    };
    mounts.iter().find_map(moved).unwrap_or_else(|| panic!("{value} is on no volume"))
}
