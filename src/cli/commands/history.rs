use itertools::Itertools;

use crate::cli::output::{self, Cell, Table};
use crate::cli::{Exit, Options};
use crate::logbook::{History, Revision};
use crate::time::minute;

/// List every revision of a release, also those that Helm has deleted
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm-logbook history payments-api -n pay-prod")]
pub struct Args {
    #[command(flatten)]
    question: History,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let revisions =
            options.ask(&History { selector: options.selector()?, ..self.question }).await?;
        options.output.print(&revisions, |revisions| table(revisions))?;
        Ok(Exit::Clean)
    }
}

fn table(revisions: &[Revision]) -> String {
    // An id is needed only to tell apart two records with one number.
    let numbers_repeat = revisions.windows(2).any(|pair| pair[1].revision <= pair[0].revision);
    Table::of(revisions.iter().map(|it| {
        let mut labels = it.labels.iter().map(|(name, value)| format!("{name}={value}"));
        [
            ("REV", Cell::plain(it.revision)),
            ("ID", Cell::styled(if numbers_repeat { &it.id } else { "" }, output::FAINT)),
            ("DEPLOYED (UTC)", Cell::plain(minute(it.deployed_at))),
            ("STATUS", output::status(it.status)),
            ("CHART", Cell::plain(&it.chart_version)),
            ("SET", Cell::plain(it.overrides)),
            ("IN HELM", Cell::plain(if it.in_cluster { "yes" } else { "no" })),
            ("ACTOR", Cell::plain(it.actor.as_deref().unwrap_or_default())),
            ("LABELS", Cell::plain(labels.join(" "))),
            ("DESCRIPTION", Cell::plain(&it.description)),
        ]
    }))
}
