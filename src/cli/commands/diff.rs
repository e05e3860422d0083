use crate::cli::output::{self, Cell, Table};
use crate::cli::{Exit, Options};
use crate::logbook::{Diff, Layer, RevisionRef};
use crate::values::{Change, Difference};

/// Compare two revisions; by default the latest with its baseline
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm-logbook diff payments-api 7 8 -n pay-prod --all")]
pub struct Args {
    release: String,

    /// A revision's number or id [default: the baseline of TO]
    from: Option<RevisionRef>,

    /// A revision's number or id [default: the latest]
    to: Option<RevisionRef>,

    /// Compare the computed values, with the chart's defaults
    #[arg(short, long)]
    all: bool,

    /// Exit with 1 if there is a difference
    #[arg(long)]
    exit_code: bool,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let layer = if self.all { Layer::Computed } else { Layer::Supplied };
        let question =
            Diff { selector: options.selector()?, release: self.release, from: self.from, to: self.to, layer };
        let comparison = options.ask(&question).await?;
        options.output.print(&comparison.differences, |differences| table(differences).to_string())?;
        if comparison.differences.is_empty() {
            output::note(&format!("The {layer} values are the same."));
        }
        Ok(Exit::found_if(self.exit_code && !comparison.differences.is_empty()))
    }
}

fn table(differences: &[Difference]) -> Table {
    let mut table = Table::new(["", "PATH", "BEFORE", "AFTER"]);
    for Difference { path, change, before, after } in differences {
        let (sign, style) = match change {
            Change::Added => ("+", output::GOOD),
            Change::Removed => ("-", output::BAD),
            Change::Changed => ("~", output::DOUBTFUL),
        };
        table.row([
            Cell::styled(sign, style),
            Cell::styled(path, style),
            Cell::plain(output::value(before)),
            Cell::plain(output::value(after)),
        ]);
    }
    table
}
