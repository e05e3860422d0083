//! One file for each command.

mod ack;
mod demo;
mod diff;
mod findings;
mod history;
mod releases;
mod scan;
mod serve;
mod values;

use super::{Exit, Options};

#[derive(clap::Subcommand)]
pub enum Command {
    Serve(serve::Args),
    Scan(scan::Args),
    Demo(demo::Args),
    Releases(releases::Args),
    History(history::Args),
    Values(values::Args),
    Diff(diff::Args),
    Findings(findings::Args),
    Ack(ack::Args),
}

impl Command {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        match self {
            Self::Serve(args) => args.run(options).await,
            Self::Scan(args) => args.run(options).await,
            Self::Demo(args) => args.run(options).await,
            Self::Releases(args) => args.run(options).await,
            Self::History(args) => args.run(options).await,
            Self::Values(args) => args.run(options).await,
            Self::Diff(args) => args.run(options).await,
            Self::Findings(args) => args.run(options).await,
            Self::Ack(args) => args.run(options).await,
        }
    }

    pub fn is_daemon(&self) -> bool {
        matches!(self, Self::Serve(_))
    }
}
