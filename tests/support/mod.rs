//! What the `cli` and `e2e` tests stand on. Helpers panic when they cannot do their job.

mod account;
mod cluster;
mod control_plane;
mod daemon;
mod database;
mod etcd;
mod helm;
mod histories;
mod http;
mod logbook;
mod metrics;
mod page;
mod postgres;
mod process;
mod records;
mod shell;
mod spares;
mod wait;

pub use account::Account;
pub use cluster::{Cluster, User, joint_kubeconfig};
pub use daemon::Daemon;
pub use database::Database;
pub use etcd::Snapshot;
pub use helm::{Helm, HelmVersion};
pub use histories::odd_history;
pub use http::{Reply, Session, form, get, pages, send};
pub use logbook::Logbook;
pub use metrics::{Metrics, Sample};
pub use page::Page;
pub use postgres::Postgres;
pub use process::{Args, Outcome, Server, free_address, program, run, run_with_input};
pub use records::{Release, Revision, decode, dump, encode, hotfix, production};
pub use shell::Shell;
pub use wait::{eventually, eventually_eq};

/// A file or folder of this repository.
pub fn repository(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The code blocks in this language on a page of the repository.
pub fn code_blocks(page: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(repository(page)).unwrap();
    let opening = format!("```{language}\n");
    text.split(&opening).skip(1).map(|rest| rest.split_once("```").unwrap().0.into()).collect()
}

/// The objects of a JSON array.
#[track_caller]
pub fn rows(list: &serde_json::Value) -> &[serde_json::Value] {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}"))
}

/// One field of each object of a JSON array, to compare with `json!([…])`.
#[track_caller]
pub fn column(list: &serde_json::Value, field: &str) -> serde_json::Value {
    rows(list).iter().map(|row| row[field].clone()).collect()
}
