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

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;

pub use self::recover_values::fail_the_reader;
use super::{Exit, Options};

/// Between the lines that show a long first sync in a log.
const PROGRESS_INTERVAL: std::time::Duration = std::time::Duration::from_secs(5);

/// Declares [`Command`], each of whose variants has the `Args` of a module and runs them.
macro_rules! commands {
    ($($name:ident: $module:ident,)+) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($name(Box<$module::Args>),)+
        }

        impl Command {
            pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
                match self {
                    $(Self::$name(args) => args.run(options).await,)+
                }
            }
        }
    };
}

commands! {
    Serve: serve,
    Scan: scan,
    Check: check,
    Demo: demo,
    Releases: releases,
    History: history,
    Values: values,
    Diff: diff,
    Blame: blame,
    Drift: drift,
    Changes: changes,
    Events: events,
    Findings: findings,
    Fix: fix,
    Ack: ack,
    RecoverValues: recover_values,
    ExportSecret: export_secret,
    Query: query,
    Completions: completions,
    Verify: verify,
    Backup: backup,
    Restore: restore,
    ArchiveRole: archive_role,
}

/// Opens a file that the command line names, or for `-` standard input.
fn open_input(path: &Path) -> io::Result<File> {
    if path == Path::new("-") {
        Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
    } else {
        File::open(path)
    }
}
