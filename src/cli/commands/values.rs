use crate::cli::{Exit, Options, output};
use crate::logbook::{Coverage, Layer, RevealValues, RevisionSelector, TypedPeriod, Values};

/// Print a revision's values, as `helm get values` does
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  helm-logbook values payments-api -n pay-prod --at 2026-03-02 --all"
)]
pub struct Args {
    #[command(flatten)]
    of: RevisionSelector,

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
        let of = RevisionSelector { selector: options.selector()?, ..self.of };
        if let Some(period) = of.at.map(|at| TypedPeriod::instant(at.start())) {
            let (selector, release) = (of.selector.clone(), Some(of.release.clone()));
            output::gaps(&options.ask(&Coverage { selector, release, period }).await?);
        }
        let question = Values { of, layer };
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
