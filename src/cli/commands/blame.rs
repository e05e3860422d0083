use jiff::Timestamp;

use crate::cli::{Exit, Options, output, time};
use crate::logbook::{Attribution, Blame, RevisionRef};
use crate::values::Path;

/// Say where each value comes from, and since which revision
#[derive(clap::Args)]
#[command(after_help = "Examples:
  helm-logbook blame payments-api replicaCount -n pay-prod
  helm-logbook blame payments-api -n pay-prod -f base.yaml -f prod.yaml")]
pub struct Args {
    release: String,

    /// Only this value or subtree, written as for --set, with its whole history
    path: Option<Path>,

    /// A revision's number or id [default: the latest]
    #[arg(long, value_name = "N")]
    revision: Option<RevisionRef>,

    /// The revision that was deployed then: RFC 3339, a date, or an age such as 7d
    #[arg(long, value_name = "TIME", value_parser = time::parse, conflicts_with = "revision")]
    at: Option<Timestamp>,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let Self { release, path, revision, at } = self;
        let question = Blame { selector: options.selector()?, release, revision, at, path };
        let Attribution { values, gaps, .. } = options.ask(&question).await?;
        let render = if question.path.is_some() { output::blame::histories } else { output::blame::values };
        options.output.print(&values, |values| render(values))?;
        output::gaps(&gaps);
        Ok(Exit::Clean)
    }
}
