//! One file for each command.

mod ack;
mod archive_role;
mod backup;
mod blame;
mod changes;
mod check;
mod completions;
mod demo;
mod diff;
mod drift;
mod events;
mod export_secret;
mod findings;
mod fix;
mod history;
mod query;
mod recover_values;
mod releases;
mod restore;
mod scan;
mod serve;
mod values;
mod verify;

pub use self::recover_values::fail_the_reader;
use super::{Exit, Options};

/// Between the lines that show a long first sync in a log.
const PROGRESS_INTERVAL: std::time::Duration = std::time::Duration::from_secs(5);

#[derive(clap::Subcommand)]
pub enum Command {
    Serve(Box<serve::Args>),
    Scan(scan::Args),
    Check(check::Args),
    Demo(demo::Args),
    Releases(releases::Args),
    History(history::Args),
    Values(values::Args),
    Diff(diff::Args),
    Blame(blame::Args),
    Drift(drift::Args),
    Changes(changes::Args),
    Events(events::Args),
    Findings(findings::Args),
    Fix(fix::Args),
    Ack(ack::Args),
    RecoverValues(recover_values::Args),
    ExportSecret(export_secret::Args),
    Query(query::Args),
    Completions(completions::Args),
    Verify(verify::Args),
    Backup(backup::Args),
    Restore(restore::Args),
    ArchiveRole(archive_role::Args),
}

impl Command {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        match self {
            Self::Serve(args) => args.run(options).await,
            Self::Scan(args) => args.run(options).await,
            Self::Check(args) => args.run(options).await,
            Self::Demo(args) => args.run(options).await,
            Self::Releases(args) => args.run(options).await,
            Self::History(args) => args.run(options).await,
            Self::Values(args) => args.run(options).await,
            Self::Diff(args) => args.run(options).await,
            Self::Blame(args) => args.run(options).await,
            Self::Drift(args) => args.run(options).await,
            Self::Changes(args) => args.run(options).await,
            Self::Events(args) => args.run(options).await,
            Self::Findings(args) => args.run(options).await,
            Self::Fix(args) => args.run(options).await,
            Self::Ack(args) => args.run(options).await,
            Self::RecoverValues(args) => args.run(options).await,
            Self::ExportSecret(args) => args.run(options).await,
            Self::Query(args) => args.run(options).await,
            Self::Completions(args) => args.run(),
            Self::Verify(args) => args.run(options).await,
            Self::Backup(args) => args.run(options).await,
            Self::Restore(args) => args.run(options).await,
            Self::ArchiveRole(args) => args.run(options).await,
        }
    }

    pub fn is_daemon(&self) -> bool {
        matches!(self, Self::Serve(_))
    }
}
