use jiff::Timestamp;

use crate::cli::output;
use crate::cli::{Exit, Options, time};
use crate::logbook::{Coverage, Layer, RevealValues, RevisionRef, Values};

/// Print a revision's values, as `helm get values` does
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  helm-logbook values payments-api -n pay-prod --at 2026-03-02 --all"
)]
pub struct Args {
    /// The release; it needs -n only if several namespaces have one of that name
    release: String,

    /// A revision's number, or its id from `history` [default: the latest]
    #[arg(long, value_name = "N")]
    revision: Option<RevisionRef>,

    /// The revision that was deployed at this time
    #[arg(long, value_name = "TIME", value_parser = time::parse, conflicts_with = "revision")]
    at: Option<Timestamp>,

    /// The computed values, with the chart's defaults. Nulls are kept as by Helm 3.19.0 or 4.2,
    /// since a record does not name its minor version
    #[arg(short, long)]
    all: bool,

    /// Show sensitive values; needs the key, or with --server the verb `reveal`
    #[arg(long)]
    reveal: bool,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let layer = if self.all { Layer::Computed } else { Layer::Supplied };
        let question = Values {
            selector: options.selector()?,
            release: self.release,
            revision: self.revision,
            at: self.at,
            layer,
        };
        if question.at.is_some() {
            let (selector, release) = (question.selector.clone(), Some(question.release.clone()));
            output::gaps(
                &options
                    .ask(&Coverage { selector, release, since: self.at, until: self.at })
                    .await?,
            );
        }
        let values = if self.reveal {
            options.ask(&RevealValues { values: question, path: None }).await?
        } else {
            options.ask(&question).await?.into()
        };
        options.output.print_document(&values)?;
        if crate::mask::holds_mask(&values) {
            output::note(
                "Sensitive values are masked, so do not give this to Helm. --reveal shows them.",
            );
        }
        Ok(Exit::Clean)
    }
}
