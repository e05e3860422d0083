use crate::audit::{Acknowledgement, Acknowledger};
use crate::cli::{Exit, Options, output};
use crate::logbook::Acknowledge;
use crate::time::minute;

/// Acknowledge a finding, so that it no longer pages
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  helm-logbook ack 7f3a9c21d04e --reason 'scaled down on purpose, CHG-1042'"
)]
pub struct Args {
    /// The finding's id
    id: String,

    /// Why this is fine
    #[arg(long, value_name = "TEXT", required_unless_present = "undo", conflicts_with = "undo")]
    reason: Option<String>,

    /// How long until the finding is open again, such as 4h or 7d; `fix` still undoes it meanwhile
    /// [default: for good]
    #[arg(long = "for", value_name = "LENGTH", conflicts_with = "undo")]
    lasts: Option<String>,

    /// Take the acknowledgement back
    #[arg(long)]
    undo: bool,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let Self { id, reason, lasts, .. } = self;
        let finding = options.ask(&Acknowledge { id, reason, lasts }).await?;
        let until = finding.acknowledgement.as_ref().and_then(|it| it.until);
        let until = until.map(|at| format!(" until {} UTC", minute(at))).unwrap_or_default();
        let warning = finding.delivery_warning();
        options.output.print(&finding, |it| match &warning {
            Some(warning) => {
                let said = format!("At the archive, finding {} is {}{until}.", it.id, it.state);
                output::paragraph("", &said) + &output::paragraph("", warning)
            }
            None => format!("Finding {} is {}{until}.\n", it.id, it.state),
        })?;
        if let Some(Acknowledgement { by, reason, .. }) = finding.acknowledgement
            && by != Acknowledger::Person
        {
            output::note(&format!("Its {by} still acknowledges it: {reason}"));
        }
        Ok(Exit::Clean)
    }
}
