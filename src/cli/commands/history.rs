use crate::cli::output::{self, Cell, Table};
use crate::cli::{Exit, Options};
use crate::logbook::{History, Revision};

/// List every revision of a release, also those that Helm has deleted
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm-logbook history payments-api -n pay-prod")]
pub struct Args {
    /// The release; it needs -n only if several namespaces have one of that name
    release: String,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let revisions =
            options.ask(&History { selector: options.selector()?, release: self.release }).await?;
        options.output.print(&revisions, |revisions| table(revisions).to_string())?;
        Ok(Exit::Clean)
    }
}

fn table(revisions: &[Revision]) -> Table {
    // An id is needed only to tell apart two records with one number.
    let numbers_repeat = revisions.windows(2).any(|pair| pair[1].revision <= pair[0].revision);
    let mut table = Table::new([
        "REV",
        "ID",
        "DEPLOYED (UTC)",
        "STATUS",
        "CHART",
        "SET",
        "IN HELM",
        "ACTOR",
        "LABELS",
        "DESCRIPTION",
    ]);
    for revision in revisions {
        let labels = revision.labels.iter().map(|(name, value)| format!("{name}={value}"));
        table.row([
            Cell::plain(revision.revision),
            Cell::styled(if numbers_repeat { &revision.id } else { "" }, output::FAINT),
            Cell::plain(output::time(revision.deployed_at)),
            output::status(revision.status),
            Cell::plain(&revision.chart_version),
            Cell::plain(revision.overrides),
            Cell::plain(if revision.in_cluster { "yes" } else { "no" }),
            Cell::plain(revision.actor.as_deref().unwrap_or_default()),
            Cell::plain(labels.collect::<Vec<_>>().join(" ")),
            Cell::plain(&revision.description),
        ]);
    }
    table
}
